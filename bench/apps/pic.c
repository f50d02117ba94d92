/* pic: particle-in-cell in 2D: gather and push over an array of structures, then a deposit with atomics. */
#include <math.h>
#include "../bench.h"
#include "picinit.h"

void step(int n, int m, double dt, particle *p, const double *ex, const double *ey, double *rho)
{
    #pragma acc parallel loop present(rho)
    for (int c = 0; c < m * m; c++)
        rho[c] = 0.0;
    #pragma acc parallel loop present(p, ex, ey)
    for (int q = 0; q < n; q++) {
        int i = (int)floor(p[q].x), j = (int)floor(p[q].y);
        double wx[2], wy[2], fx = 0, fy = 0;
        wx[1] = p[q].x - i; wx[0] = 1.0 - wx[1];
        wy[1] = p[q].y - j; wy[0] = 1.0 - wy[1];
        for (int b = 0; b < 2; b++)
            for (int a = 0; a < 2; a++) {
                int c = (j + b + m) % m * m + (i + a + m) % m;
                fx += wx[a] * wy[b] * ex[c];
                fy += wx[a] * wy[b] * ey[c];
            }
        p[q].vx += dt * fx;
        p[q].vy += dt * fy;
        p[q].x += dt * p[q].vx;
        p[q].y += dt * p[q].vy;
    }
    #pragma acc parallel loop present(p, rho)
    for (int q = 0; q < n; q++) {
        int i = (int)floor(p[q].x), j = (int)floor(p[q].y);
        double wx[2], wy[2];
        wx[1] = p[q].x - i; wx[0] = 1.0 - wx[1];
        wy[1] = p[q].y - j; wy[0] = 1.0 - wy[1];
        for (int b = 0; b < 2; b++)
            for (int a = 0; a < 2; a++) {
                #pragma acc atomic update
                rho[(j + b + m) % m * m + (i + a + m) % m] += wx[a] * wy[b];
            }
    }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), m = small ? 13 : 500, per_cell = small ? 5 : 24, steps = small ? 2 : 20;
    int cells = m * m, n = cells * per_cell;
    particle *p = bench_malloc(n * sizeof(particle));
    double *ex = bench_malloc(cells * sizeof(double)), *ey = bench_malloc(cells * sizeof(double));
    double *rho = bench_malloc(cells * sizeof(double)), t[BENCH_RUNS];
    load(m, per_cell, p);
    bench_fill(ex, cells, 5, -0.1, 0.1);
    bench_fill(ey, cells, 6, -0.1, 0.1);

    #pragma acc data copyin(p[0:n], ex[0:cells], ey[0:cells]) copyout(rho[0:cells])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++)
            step(n, m, 0.02, p, ex, ey, rho);
        #pragma acc wait
        t[run] = bench_now() - start;
    }

    bench_report("pic", t, bench_check(rho, cells, 1));
    return 0;
}
