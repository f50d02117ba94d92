// Locals that live across the kernels of one region, or whose declaration a jump passes.
#include "check.h"

#define N 40

static void reached_by_pointer(int n)
{
    int a[N], after[2];
    #pragma acc kernels
    {
        int x = 1, *p = &x;
        for (int i = 0; i < n; i++)
            a[i] = x;
        *p = 3;
        after[0] = x;
        for (int i = 0; i < n; i++)
            a[i] += x;
        for (int i = 0; i < 2; i++) {
            x *= x;
            *p += 1;
        }
        after[1] = x;
    }
    CHECK(a[n - 1] == 4 && after[0] == 3 && after[1] == 101);
}

static void atomic_between_loops(int n)
{
    int a[N], total = 10;
    #pragma acc kernels
    {
        for (int i = 0; i < n; i++)
            a[i] = i;
        for (int i = 1; i < n; i++)
            a[i] += a[i - 1];
        #pragma acc atomic
        total += a[3];
    }
    CHECK(total == 16);
}

static void skipped_arrays(int n)
{
    int a[N] = {0};
    #pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        if (i % 2)
            continue;
        int row[i + 1];
        row[i] = i;
        a[i] = row[i];
    }
    #pragma acc kernels
    for (int t = 0; t < 3; t++) {
        if (t == 1)
            continue;
        int reversed[n + t];
        for (int i = 0; i < n; i++)
            reversed[n - 1 - i] = i;
        for (int i = 0; i < n; i++)
            a[i] += reversed[i];
    }
    for (int i = 0; i < n; i++)
        CHECK(a[i] == (i % 2 ? 0 : i) + 2 * (n - 1 - i));
}

static void reverse(int *row, int n)
{
    if (n < 2)
        return;
    int copy[n];
    for (int i = 0; i < n; i++)
        copy[i] = row[n - 1 - i];
    for (int i = 0; i < n; i++)
        row[i] = copy[i];
}

static void skipped_by_return(void)
{
    int rows[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    #pragma acc parallel loop
    for (int i = 0; i < 3; i++)
        reverse(rows[i], i);
    CHECK(rows[0][0] == 1 && rows[1][0] == 3 && rows[2][0] == 6 && rows[2][1] == 5);
}

int main(void)
{
    reached_by_pointer(N);
    atomic_between_loops(N);
    skipped_arrays(N);
    skipped_by_return();
    return 0;
}
