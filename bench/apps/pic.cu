// pic: a thread for each particle; a kernel to push and one to deposit with global atomics.
#include "../bench.cuh"
#include "picinit.h"

struct __align__(16) Particle { double x, y, vx, vy; };

__global__ void push(int n, int m, double dt, Particle *__restrict__ p, const double *__restrict__ ex,
                     const double *__restrict__ ey)
{
    int q = blockIdx.x * THREADS + threadIdx.x;
    if (q >= n)
        return;
    Particle s = p[q];
    int i = (int)floor(s.x), j = (int)floor(s.y);
    double wx[2] = {1.0 - (s.x - i), s.x - i}, wy[2] = {1.0 - (s.y - j), s.y - j}, fx = 0, fy = 0;
    for (int b = 0; b < 2; b++)
        for (int a = 0; a < 2; a++) {
            int c = (j + b + m) % m * m + (i + a + m) % m;
            fx += wx[a] * wy[b] * ex[c];
            fy += wx[a] * wy[b] * ey[c];
        }
    s.vx += dt * fx, s.vy += dt * fy;
    s.x += dt * s.vx, s.y += dt * s.vy;
    p[q] = s;
}

__global__ void deposit(int n, int m, const Particle *__restrict__ p, double *rho)
{
    int q = blockIdx.x * THREADS + threadIdx.x;
    if (q >= n)
        return;
    double x = p[q].x, y = p[q].y;
    int i = (int)floor(x), j = (int)floor(y);
    double wx[2] = {1.0 - (x - i), x - i}, wy[2] = {1.0 - (y - j), y - j};
    for (int b = 0; b < 2; b++)
        for (int a = 0; a < 2; a++)
            atomicAdd(&rho[(j + b + m) % m * m + (i + a + m) % m], wx[a] * wy[b]);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), m = small ? 13 : 500, per_cell = small ? 5 : 24, steps = small ? 2 : 20;
    int cells = m * m, n = cells * per_cell;
    particle *p = host_array<particle>(n);
    double *h = host_array<double>(cells), t[BENCH_RUNS];
    load(m, per_cell, p);
    Particle *d_p = (Particle *)device_copy(p, n);
    bench_fill(h, cells, 5, -0.1, 0.1);
    double *ex = device_copy(h, cells);
    bench_fill(h, cells, 6, -0.1, 0.1);
    double *ey = device_copy(h, cells), *rho = device_array<double>(cells);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            CHECK(cudaMemsetAsync(rho, 0, cells * sizeof(double)));
            push<<<ceil_div(n, THREADS), THREADS>>>(n, m, 0.02, d_p, ex, ey);
            deposit<<<ceil_div(n, THREADS), THREADS>>>(n, m, d_p, rho);
        }
        t[run] = synced_now() - start;
    }
    to_host(h, rho, cells);
    bench_report("pic", t, bench_check(h, cells, 1));
}
