// Items of one directive that overlap share their memory, and each makes its own transfer.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

static void scale(int n, const int *in, int *out)
{
    #pragma acc parallel loop copyout(out[0:n]) copyin(in[0:n])
    for (int i = 0; i < n; i++)
        out[i] = 2 * in[i];
}

int main(void)
{
    int a[30];
    for (int i = 0; i < 30; i++)
        a[i] = i;
    scale(30, a, a);
    CHECK(a[29] == 58);

    int *low = a, *high = a + 10;
    #pragma acc serial copyin(low[0:20]) copyout(high[0:20])
    for (int i = 10; i < 20; i++)
        high[i] = low[i] + 1;
    for (int i = 0; i < 30; i++)
        CHECK(a[i] == (i < 20 ? 2 * i : 2 * (i - 10) + 1));
    return 0;
}
