// Orders and arguments for which CUDA's own functions give NaN.
#include "check.h"
#include <math.h>

int main(void)
{
    double first[7][3], second[7];
    #pragma acc parallel loop copyout(first, second)
    for (int n = -3; n <= 3; n++) {
        for (int x = -1; x <= 1; x++)
            first[n + 3][x + 1] = jn(n, 2.5 * x);
        second[n + 3] = yn(n, 2.5);
    }
    for (int n = -3; n <= 3; n++) {
        for (int x = -1; x <= 1; x++)
            CHECK(fabs(first[n + 3][x + 1] - jn(n, 2.5 * x)) < 1e-10);
        CHECK(fabs(second[n + 3] - yn(n, 2.5)) < 1e-10);
    }
    return 0;
}
