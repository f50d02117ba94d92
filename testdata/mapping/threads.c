// A thread for each iteration, at sizes on both sides of every tile boundary.
// minfo: #pragma acc loop gang, vector(256) /* blockIdx.x threadIdx.x */
// minfo: collapse(3)
// minfo: Loops reordered so that threads follow memory order
#include "check.h"
#include <stdlib.h>

static void scale(int n, int *to, const int *from)
{
    #pragma acc parallel loop copyin(from[0:n]) copy(to[0:n + 1])
    for (int i = 0; i < n; i++)
        to[i] = 3 * from[i] + i;
}

static void strided(void)
{
    int a[100] = {0};
    #pragma acc parallel loop copy(a)
    for (unsigned char i = 97; i > 6; i -= 7)
        a[i] = i;
    for (int i = 0; i < 100; i++)
        CHECK(a[i] == (i > 6 && i % 7 == 6 ? i : 0));

    unsigned long none = 0;
    #pragma acc parallel loop copy(a)
    for (unsigned long i = 0; i < none; i++)
        a[i] = -1;
    CHECK(a[0] == 0);
}

static void against_memory_order(int nx, int ny, int nz)
{
    int (*a)[ny][nx] = calloc(nz, sizeof *a);
    #pragma acc parallel loop gang copy(a[0:nz])
    for (int i = 1; i < nx; i++)
        for (int j = ny - 1; j >= 0; j--) {
            int base = 1000 * j;
            #pragma acc loop vector
            for (long k = 0; k < nz; k += 2)
                a[k][j][i] = base + 1000000 * k + i;
        }
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < nx; i++)
                CHECK(a[k][j][i] == (i > 0 && k % 2 == 0 ? 1000000 * k + 1000 * j + i : 0));
    free(a);
}

int main(void)
{
    static int from[70002], to[70002];
    int sizes[] = {0, 1, 255, 256, 257, 1024, 8192, 8193, 9216, 70001};
    for (int s = 0; s < 10; s++) {
        int n = sizes[s];
        for (int i = 0; i <= n; i++)
            from[i] = i % 11, to[i] = -1;
        scale(n, to, from);
        for (int i = 0; i < n; i++)
            CHECK(to[i] == 3 * (i % 11) + i);
        CHECK(to[n] == -1);
    }
    // The same kernel in place, where its pointers are not `restrict`.
    scale(70001, from, from);
    for (int i = 0; i < 70001; i++)
        CHECK(from[i] == 3 * (i % 11) + i);
    strided();
    against_memory_order(37, 29, 41);
    against_memory_order(1, 3, 2);
    return 0;
}
