// Quiet code waits once, at its end, whatever shape it has.
// targets: device
// env: NV_ACC_NOTIFY=4
// no-stderr: function=step line=
// stderr: function=last line=
#include <math.h>
#include "check.h"

enum { N = 64 };
static int a[N];

static void step(int by)
{
    #pragma acc data present(a)
    #pragma acc parallel loop
    for (int i = 0; i < N; i++)
        a[i] += by;
}

static int last(void)
{
    #pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
        a[i]++;
    return 1;
}

static int recurse(int depth)
{
    if (depth == 0)
        return last();
    step(1);
    return recurse(depth - 1) + (last() - 1);
}

static int is_set(int count) { return printf("%d\n", count) > 0; }

int main(void)
{
    #pragma acc enter data copyin(a)
    #pragma GCC unroll 2
    for (int t = 0; t < 10; t++) {
        if (t == 7)
            break;
        if (isnan(sqrt(t)) || t == 2)
            continue;
        step((int)(fabs(-1.0)));
    }
    int declared = last();
    if (is_set(declared))
        do step(2), last(); while (0);
    else
        CHECK(0);
    is_set(2);
    #pragma acc data present(a)
    while (declared < 3) step(1), declared += last();
    is_set(3);
    recurse(2);
    last();
    is_set(4);
    #pragma acc exit data copyout(a)
    CHECK(a[0] == 20 && a[N - 1] == 20);
    return 0;
}
