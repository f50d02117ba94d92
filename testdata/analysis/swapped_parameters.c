// A region may swap pointer parameters that its function never reads again.
#include "check.h"

static void shift(int n, double *a, double *b)
{
    double *spare;
    #pragma acc kernels copy(a[0:n], b[0:n])
    for (int t = 0; t < 4; t++) {
        for (int i = 1; i < n; i++)
            b[i] = a[i - 1];
        spare = a;
        a = b;
        b = spare;
    }
}

int main(void)
{
    double a[9] = {0, 7}, b[9] = {0};
    shift(9, a, b);
    CHECK(a[5] == 7 && b[4] == 7 && a[1] == 0);
    return 0;
}
