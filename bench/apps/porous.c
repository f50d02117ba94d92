/* porous: D3Q19 lattice Boltzmann (BGK, pull, bounce-back) in a periodic porous box. */
#include <math.h>
#include "../bench.h"

#define Q 19
static const int cx[Q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const int cy[Q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
static const int cz[Q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
static const int opp[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17};

static void stream_collide(int nx, int ny, int nz, double omega, const int *solid, const double *src, double *dst)
{
    int n = nx * ny * nz;
    double f[Q];
#pragma acc parallel loop collapse(3) private(f) present(solid[0:n], src[0:Q * n], dst[0:Q * n])
    for (int z = 0; z < nz; z++)
        for (int y = 0; y < ny; y++)
            for (int x = 0; x < nx; x++) {
                int c = (z * ny + y) * nx + x;
                double rho = 0, ux = 0, uy = 0, uz = 0;
                for (int q = 0; q < Q; q++) {
                    int xs = (x - cx[q] + nx) % nx, ys = (y - cy[q] + ny) % ny, zs = (z - cz[q] + nz) % nz;
                    f[q] = src[q * n + (zs * ny + ys) * nx + xs];
                    rho += f[q];
                    ux += cx[q] * f[q];
                    uy += cy[q] * f[q];
                    uz += cz[q] * f[q];
                }
                ux /= rho; uy /= rho; uz /= rho;
                double usq = 1.5 * (ux * ux + uy * uy + uz * uz);
                for (int q = 0; q < Q; q++) {
                    double w = q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36;
                    double cu = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
                    double feq = w * rho * (1 + cu + 0.5 * cu * cu - usq);
                    dst[q * n + c] = solid[c] ? f[opp[q]] : f[q] + omega * (feq - f[q]);
                }
            }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nx = small ? 21 : 120, ny = small ? 10 : 100, nz = small ? 7 : 90, steps = small ? 1 : 70;
    int n = nx * ny * nz, total = Q * n;
    double *f = bench_malloc(sizeof(double) * total), *g = bench_malloc(sizeof(double) * total);
    int *solid = bench_malloc(sizeof(int) * n);
    for (int q = 0; q < Q; q++)
        for (int c = 0; c < n; c++)
            f[q * n + c] = (q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36) * (0.9 + 0.2 * bench_rand(q * n + c, 1));
    for (int c = 0; c < n; c++)
        solid[c] = bench_rand(c, 2) < 0.03;
#pragma acc data copy(f[0:total]) create(g[0:total]) copyin(solid[0:n], cx, cy, cz, opp)
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
            stream_collide(nx, ny, nz, 1.2, solid, f, g);
            stream_collide(nx, ny, nz, 1.2, solid, g, f);
        }
#pragma acc wait
        t[run] = bench_now() - start;
    }
    bench_report("porous", t, bench_check(f, total, 1));
    return 0;
}
