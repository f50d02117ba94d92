// ljforce: the same layout; eight lanes share an atom's row of neighbours.
#include "../bench.cuh"
#include "ljlist.h"

constexpr int LANES = 8;

__global__ void forces(int n, int maxneigh, double cutsq, const double *__restrict__ x, const int *__restrict__ count,
                       const int *__restrict__ list, double *__restrict__ f, double *total)
{
    int i = (blockIdx.x * THREADS + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    double fx = 0, fy = 0, fz = 0, energy = 0;
    if (i < n) {
        double xi = x[3 * i], yi = x[3 * i + 1], zi = x[3 * i + 2];
        for (int k = lane, end = count[i]; k < end; k += LANES) {
            int j = list[i * maxneigh + k];
            double dx = xi - x[3 * j], dy = yi - x[3 * j + 1], dz = zi - x[3 * j + 2];
            double rsq = dx * dx + dy * dy + dz * dz;
            if (rsq < cutsq) {
                double sr2 = 1.0 / rsq, sr6 = sr2 * sr2 * sr2, force = 48.0 * sr6 * (sr6 - 0.5) * sr2;
                fx += dx * force, fy += dy * force, fz += dz * force;
                energy += 2.0 * sr6 * (sr6 - 1.0);
            }
        }
    }
    for (int d = LANES / 2; d; d /= 2) {
        fx += __shfl_xor_sync(~0u, fx, d);
        fy += __shfl_xor_sync(~0u, fy, d);
        fz += __shfl_xor_sync(~0u, fz, d);
    }
    if (i < n && lane < 3)
        f[3 * i + lane] = lane == 0 ? fx : lane == 1 ? fy : fz;
    block_reduce_into<Sum>(total, energy);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), m = small ? 7 : 85, steps = small ? 1 : 40, n = m * m * m;
    double *x = host_array<double>(3 * n), t[BENCH_RUNS], energy = 0;
    int *count = host_array<int>(n), *list = host_array<int>(n * MAXNEIGH);
    lattice(m, x, count, list);
    double *d_x = device_copy(x, 3 * n), *d_f = device_array<double>(3 * n), *total = device_array<double>(1);
    int *d_count = device_copy(count, n), *d_list = device_copy(list, n * MAXNEIGH);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            CHECK(cudaMemsetAsync(total, 0, sizeof(double)));
            forces<<<ceil_div(n * LANES, THREADS), THREADS>>>(n, MAXNEIGH, 6.25, d_x, d_count, d_list, d_f, total);
            to_host(&energy, total, 1);
        }
        t[run] = synced_now() - start;
    }
    to_host(x, d_f, 3 * n);
    bench_report("ljforce", t, bench_check(x, 3 * n, 1) + 0.01 * energy);
}
