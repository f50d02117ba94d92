// minfo: Threads take 32 x 32 tiles
#include "check.h"
#include <stdlib.h>

static void swap_outer_and_inner(int nx, int ny, int nz)
{
    int (*in)[ny][nx] = malloc(nz * sizeof *in), (*out)[ny][nz] = calloc(nx, sizeof *out);
    for (int i = 0; i < nx * ny * nz; i++)
        ((int *)in)[i] = i;
    #pragma acc parallel loop collapse(3) copyin(in[0:nz]) copy(out[0:nx])
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < nx; i++)
                out[i][j][k] += in[k][j][i] + 1;
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < nx; i++)
                CHECK(out[i][j][k] == (k * ny + j) * nx + i + 1);
    free(in), free(out);
}

int main(void)
{
    swap_outer_and_inner(32, 1, 32);
    swap_outer_and_inner(77, 3, 45);
    swap_outer_and_inner(131, 2, 190);
    swap_outer_and_inner(5, 7, 400);
    return 0;
}
