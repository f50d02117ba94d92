// A loop bound in a data clause draws a warning, and the loop is parallel unless it writes the bound.
// minfo: Generating enter data copyin(entered)
// minfo: Generating exit data delete(entered)
// minfo: Loop not parallelized: it changes its own bound shrinking
// no-minfo: its own bound own
#include "check.h"

enum { N = 200 };
static int a[N];

int main(void)
{
    int own = N, outer = N, entered = N, shrinking = N;
    struct { int n; } size = {N};

    #pragma acc parallel loop pcopyin(own) copy(a) // warning: the loop bound `own` is in a data clause
    for (int i = 0; i < own; i++)
        a[i] += 1;

    #pragma acc data copyin(outer) // warning: the loop bound `outer` is in a data clause
    #pragma acc kernels
    for (int i = 0; i < outer; i++)
        a[i] += 1;

    #pragma acc enter data copyin(entered) // warning: the loop bound `entered` is in a data clause
    #pragma acc kernels loop independent
    for (int i = 0; i < entered; i++)
        a[i] += 1;
    #pragma acc exit data delete(entered)

    #pragma acc kernels
    for (int i = 0; i < entered; i++)
        a[i] += 1;

    #pragma acc kernels copyin(size)
    for (int i = 0; i < size.n; i++)
        a[i] += 1;

    #pragma acc kernels copy(shrinking) // warning: the loop may write it, which blocks parallelisation
    for (int i = 0; i < shrinking; i++) {
        a[i] += 10;
        shrinking--;
    }

    CHECK(shrinking == N / 2);
    for (int i = 0; i < N; i++)
        CHECK(a[i] == (i < N / 2 ? 15 : 5));
    return 0;
}
