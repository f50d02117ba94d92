// Independent nests that read the same arrays over nearly the same iterations share a kernel.
// minfo: Loop runs beside the one before it, which reads the same arrays
#include <stdlib.h>

#include "check.h"

enum { PITCH = 50, SIZE = PITCH * PITCH };
typedef double grid[PITCH][PITCH];

static void faces(int m, int n, int wide, grid h, grid u, grid v, grid w)
{
    #pragma acc kernels copy(h[0:PITCH], u[0:PITCH], v[0:PITCH], w[0:PITCH])
    {
        #pragma acc loop independent collapse(2)
        for (int j = 0; j < m; j++)
            for (int i = 1; i < n; i++)
                u[j][i] += h[j][i] - 2 * h[j][i - 1];
        #pragma acc loop independent collapse(2)
        for (long j = 1; j <= m; j++)
            for (int i = 0; i < wide; i++) {
                double below = h[j - 1][i];
                v[j][i] += h[j][i] - 3 * below;
            }
        // It reads what a neighbouring iteration of the first stores.
        #pragma acc loop independent collapse(2)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n - 1; i++)
                w[j][i] = u[j][i + 1] + h[j][i];
    }
}

static void check_sizes(int m, int n, int wide, int is_aliased)
{
    static grid got[4], wanted[4];
    for (int k = 0; k < 4 * SIZE; k++)
        ((double *)got)[k] = ((double *)wanted)[k] = k * 7 % 11;
    int second = is_aliased ? 1 : 2;
    faces(m, n, wide, got[0], got[1], got[second], got[3]);
    for (int j = 0; j < m; j++)
        for (int i = 1; i < n; i++)
            wanted[1][j][i] += wanted[0][j][i] - 2 * wanted[0][j][i - 1];
    for (int j = 1; j <= m; j++)
        for (int i = 0; i < wide; i++)
            wanted[second][j][i] += wanted[0][j][i] - 3 * wanted[0][j - 1][i];
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n - 1; i++)
            wanted[3][j][i] = wanted[1][j][i + 1] + wanted[0][j][i];
    for (int k = 0; k < 4 * SIZE; k++)
        CHECK(((double *)got)[k] == ((double *)wanted)[k]);
}

int main(void)
{
    for (int is_aliased = 0; is_aliased < 2; is_aliased++) {
        check_sizes(40, 37, 37, is_aliased);
        check_sizes(40, 37, 33, is_aliased);
        check_sizes(9, 48, 5, is_aliased);
        check_sizes(3, 1, 2, is_aliased);
        check_sizes(3, 3, 0, is_aliased);
        check_sizes(0, 5, 5, is_aliased);
    }
    return 0;
}
