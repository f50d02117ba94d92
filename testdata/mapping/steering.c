// Control flow around parallel loops, which the stub runs, and scalars that pass between kernels.
// minfo: the host launches the loops inside
// minfo: Accelerator serial kernel generated
#include "check.h"
#include <math.h>

#define N 200

#define RELAX(a, b, change, sweeps)                                                                \
    while (change > 0.05) {                                                                        \
        change = 0;                                                                                \
        for (int i = 1; i < N - 1; i++) {                                                          \
            b[i] = 0.25 * (a[i - 1] + a[i + 1]) + 0.25 * a[i];                                     \
            change = fmax(change, fabs(b[i] - a[i]));                                              \
        }                                                                                          \
        for (int i = 1; i < N - 1; i++)                                                            \
            a[i] = b[i];                                                                           \
        if (++sweeps == 40 || a[N / 2] < 0.5)                                                      \
            break;                                                                                 \
    }

static void until_converged(void)
{
    double a[N], b[N], expected[N], change = 1, last = 1;
    int sweeps = 0, expected_sweeps = 0;
    for (int i = 0; i < N; i++)
        a[i] = expected[i] = 10 + i % 5;
    RELAX(expected, b, last, expected_sweeps)
    #pragma acc kernels copy(a) create(b)
    RELAX(a, b, change, sweeps)
    CHECK(sweeps == expected_sweeps && sweeps > 3);
    CHECK_CLOSE(change, last);
    for (int i = 0; i < N; i++)
        CHECK_CLOSE(a[i], expected[i]);
}

static void swapping_pointers(int steps)
{
    int x[N], y[N], plan[3] = {2, 0, 1};
    for (int i = 0; i < N; i++)
        x[i] = i;
    #pragma acc parallel copy(x) create(y) copyin(plan)
    {
        int *from = x, *to = y;
        for (int t = 0; t < steps * plan[0]; t++) {
            int shift = t + 1;
            switch (plan[t % 3]) {
            case 0:
                shift = 0;
                break;
            case 1:
                shift *= 2;
            }
            #pragma acc loop
            for (int i = 0; i < N; i++)
                to[i] = from[(i + 1) % N] + shift;
            int *old = from;
            from = to;
            to = old;
        }
    }
    for (int i = 0; i < N; i++)
        CHECK(x[i] == (i + 6) % N + 1 + 0 + 6 + 4 + 0 + 12);
}

static void scalars_after_kernels(int n)
{
    int a[N] = {0}, t, kept = 7, scale = 2;
    #pragma acc kernels copy(a)
    for (t = 0; t < 3; t++) {
        int weights[2] = {t, scale};
        kept += a[1];
        for (int i = 0; i < n; i++)
            a[i] += weights[i % 2];
    }
    CHECK(t == 3 && kept == 13 && a[0] == 3 && a[1] == 6);

    #pragma acc parallel copy(a)
    {
        kept = a[1];
        #pragma acc loop
        for (int i = 0; i < n; i++)
            a[i] = kept;
    }
    CHECK(kept == 13 && a[n - 1] == 6);
}

static void stale_host_copy(void)
{
    int a[N], offset = 1, enabled = 0;
    #pragma acc data copyin(offset) copyout(a)
    {
        #pragma acc serial
        offset = 40;
        #pragma acc kernels
        for (int i = 0; i < N; i++)
            a[i] = offset + i;
    }
    CHECK(a[N - 1] == 40 + N - 1);

    int untouched = 5;
    #pragma acc parallel loop if(enabled) present(a) private(untouched)
    for (int i = 0; i < N; i++) {
        untouched = i;
        a[i] = -untouched;
    }
    CHECK(a[9] == -9 && untouched == 5);
}

int main(void)
{
    until_converged();
    swapping_pointers(3);
    scalars_after_kernels(N);
    stale_host_copy();
    return 0;
}
