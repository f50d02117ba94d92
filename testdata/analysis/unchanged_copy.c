// What a region might have written, but did not, may lie in read-only memory.
#include "check.h"

enum { N = 3000 };
static const double table[N] = {1, 2, 3};
static double sums[N], writable[N];

static void add(double *terms, int clears)
{
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        sums[i] += terms[i];
        if (i == clears)
            terms[i] = 0;
    }
}

int main(void)
{
    add((double *)table, -1);
    writable[N - 1] = writable[N - 2] = 5;
    add(writable, N - 1);
    CHECK(sums[2] == 3 && sums[N - 1] == 5 && writable[N - 1] == 0 && writable[N - 2] == 5);
    return 0;
}
