// neutron: a thread for each history in a grid-stride loop, with each block's tally in shared memory.
#include <stdint.h>
#include "../bench.cuh"

__device__ double uniform(uint64_t *seed)
{
    *seed = *seed * 2806196910506780709ULL + 1;
    return ((*seed >> 12) + 0.5) * 0x1p-52;
}

__device__ double cross_section(int n, const double *grid, const double *sigma, double e)
{
    int lo = 0, hi = n - 1;
    while (hi - lo > 1) {
        int mid = (lo + hi) / 2;
        if (grid[mid] > e)
            hi = mid;
        else
            lo = mid;
    }
    return sigma[lo] + (e - grid[lo]) / (grid[hi] - grid[lo]) * (sigma[hi] - sigma[lo]);
}

__global__ void transport(int histories, int batch, int n, int bins, double width, const double *__restrict__ grid,
                          const double *__restrict__ sigma, double *tally, double *total)
{
    extern __shared__ double own[];
    for (int b = threadIdx.x; b < bins; b += THREADS)
        own[b] = 0.0;
    __syncthreads();
    int leaked = 0;
    for (int h = blockIdx.x * THREADS + threadIdx.x; h < histories; h += gridDim.x * THREADS) {
        uint64_t seed = ((uint64_t)batch * histories + h + 1) * 0x9E3779B97F4A7C15ULL;
        seed ^= seed >> 29;
        double x = 0.5 * width, e = uniform(&seed);
        while (1) {
            double mu = 2.0 * uniform(&seed) - 1.0;
            x -= mu * log(uniform(&seed)) / cross_section(n, grid, sigma, e);
            if (x <= 0.0 || x >= width) {
                leaked++;
                break;
            }
            if (uniform(&seed) < 0.08) {
                atomicAdd(&own[(int)(x / width * bins)], e);
                break;
            }
            e *= 0.8 + 0.2 * uniform(&seed);
        }
    }
    __syncthreads();
    for (int b = threadIdx.x; b < bins; b += THREADS)
        atomicAdd(&tally[b], own[b]);
    block_reduce_into<Sum>(total, leaked);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), histories = small ? 1009 : 2000003, steps = small ? 1 : 6, n = 4001, bins = 200;
    double *grid = host_array<double>(n), *sigma = host_array<double>(n), *tally = (double *)calloc(bins, sizeof(double));
    for (int i = 0; i < n; i++)
        grid[i] = (double)(i * i) / ((n - 1) * (n - 1));
    bench_fill(sigma, n, 1, 0.5, 2.0);
    double *d_grid = device_copy(grid, n), *d_sigma = device_copy(sigma, n), *d_tally = device_copy(tally, bins);
    double *total = device_array<double>(1), t[BENCH_RUNS], leaked = 0, now;
    int blocks = std::min(ceil_div(histories, THREADS), resident_blocks(transport));
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            CHECK(cudaMemsetAsync(total, 0, sizeof(double)));
            transport<<<blocks, THREADS, bins * sizeof(double)>>>(histories, run * steps + s, n, bins, 8.0, d_grid, d_sigma, d_tally, total);
            to_host(&now, total, 1);
            leaked += now;
        }
        t[run] = synced_now() - start;
    }
    to_host(tally, d_tally, bins);
    bench_report("neutron", t, bench_check(tally, bins, 1) + leaked);
}
