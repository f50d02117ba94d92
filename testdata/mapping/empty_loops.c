// A loop that does not run changes nothing and computes nothing, whatever its header holds.
#include "check.h"
#include <math.h>
#include <stddef.h>

#define N 16

static int is_untouched(const int *a)
{
    for (int i = 0; i < N; i++)
        if (a[i] != 7)
            return 0;
    return 1;
}

static void wrapped_start(int *a, size_t row, int offset, size_t n)
{
    int last = 3;
    #pragma acc kernels
    for (size_t i = row - 1; i < n; i++)
        a[i + 1] = 1;
    #pragma acc kernels
    for (int i = offset; i < n; i++)
        a[i + 3] = 1;
    #pragma acc kernels
    for (int i = offset; i < (unsigned)n; i++)
        a[i + 3] = 1;
    #pragma acc kernels
    for (size_t i = n; i > row - 1; i--)
        a[i] = 1;
    #pragma acc kernels
    for (size_t i = row - 1; i < n; i++) {
        last = i;
        a[i + 1] = last;
    }
    CHECK(is_untouched(a) && last == 3);
}

static void idle_step(int *a, int n, int step)
{
    int k = 0, last = 3;
    #pragma acc kernels
    for (int i = 0; i < n; i += step)
        a[i] = 1;
    #pragma acc kernels copy(a[0:N])
    for (int i = 0; i < n; i += step)
        a[k++] = 1;
    #pragma acc kernels
    for (int i = 0; i < n; i += step) {
        last = i;
        a[i] = last;
    }
    CHECK(is_untouched(a) && k == 0 && last == 3);
}

static void no_parts(int *a, int parts)
{
    int k = 0;
    #pragma acc parallel loop copy(a[0:N])
    for (int part = 0; part < parts; part++)
        #pragma acc loop
        for (int j = 0; j < N / parts; j++)
            a[j * parts + part] = 1;
    #pragma acc kernels copy(a[0:N])
    for (int part = 0; part < parts; part++)
        for (int j = 0; j < N / parts; j++)
            a[k++] = 1;
    CHECK(is_untouched(a) && k == 0);
}

static void nothing_to_reduce(int *a)
{
    double sum = -0.0;
    int unused = 5, others = 6;
    #pragma acc kernels
    for (int i = 0; i < N; i++)
        if (a[i] != 7)
            sum += a[i];
    #pragma acc parallel loop reduction(+:unused)
    for (int i = 0; i < N; i++)
        a[i] = 7;
    #pragma acc parallel num_gangs(1) reduction(*:others)
    a[0] = 7;
    CHECK(sum == 0 && signbit(sum) && unused == 5 && others == 6);
}

int main(void)
{
    int a[N];
    for (int i = 0; i < N; i++)
        a[i] = 7;
    wrapped_start(a, 0, -3, 10);
    idle_step(a, 0, 0);
    idle_step(a, -5, -1);
    no_parts(a, 0);
    nothing_to_reduce(a);
    return 0;
}
