// porous: a thread for each site, populations in registers.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

constexpr int Q = 19;

__global__ void stream_collide(int nx, int ny, int nz, double omega, const int *__restrict__ solid, In src, Out dst)
{
    const int cx[Q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
    const int cy[Q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
    const int cz[Q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
    const int opp[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    if (x >= nx) return;
    int n = nx * ny * nz, c = (z * ny + y) * nx + x;
    int xs[3] = {x + 1 == nx ? 0 : x + 1, x, x ? x - 1 : nx - 1};
    int ys[3] = {y + 1 == ny ? 0 : y + 1, y, y ? y - 1 : ny - 1};
    int zs[3] = {z + 1 == nz ? 0 : z + 1, z, z ? z - 1 : nz - 1};
    double f[Q], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
    for (int q = 0; q < Q; q++) {
        f[q] = src[q * n + (zs[cz[q] + 1] * ny + ys[cy[q] + 1]) * nx + xs[cx[q] + 1]];
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
        uz += cz[q] * f[q];
    }
    ux /= rho; uy /= rho; uz /= rho;
    double usq = 1.5 * (ux * ux + uy * uy + uz * uz);
    bool wall = solid[c];
#pragma unroll
    for (int q = 0; q < Q; q++) {
        double w = q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36;
        double cu = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
        double feq = w * rho * (1 + cu + 0.5 * cu * cu - usq);
        dst[q * n + c] = wall ? f[opp[q]] : f[q] + omega * (feq - f[q]);
    }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nx = small ? 21 : 120, ny = small ? 10 : 100, nz = small ? 7 : 90, steps = small ? 1 : 70;
    int n = nx * ny * nz, total = Q * n;
    double *f = host_array<double>(total);
    int *solid = host_array<int>(n);
    for (int q = 0; q < Q; q++)
        for (int c = 0; c < n; c++)
            f[q * n + c] = (q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36) * (0.9 + 0.2 * bench_rand(q * n + c, 1));
    for (int c = 0; c < n; c++)
        solid[c] = bench_rand(c, 2) < 0.03;
    double *a = device_copy(f, total), *b = device_array<double>(total);
    int *wall = device_copy(solid, n);
    dim3 grid(ceil_div(nx, 128), ny, nz);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            stream_collide<<<grid, 128>>>(nx, ny, nz, 1.2, wall, a, b);
            stream_collide<<<grid, 128>>>(nx, ny, nz, 1.2, wall, b, a);
        }
        t[run] = synced_now() - start;
    }
    to_host(f, a, total);
    bench_report("porous", t, bench_check(f, total, 1));
    return 0;
}
