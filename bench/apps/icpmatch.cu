// icpmatch: a thread for each point, the model passing through shared memory.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__global__ void closest(int n, int m, In p, In model, int *__restrict__ match, double *err)
{
    __shared__ double tile[3 * THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x, own = min(i, n - 1), nearest = -1;
    double x = p[3 * own], y = p[3 * own + 1], z = p[3 * own + 2], best = 1e30;
    for (int base = 0; base < m; base += THREADS) {
        int count = min(THREADS, m - base);
        for (int k = threadIdx.x; k < 3 * count; k += THREADS)
            tile[k] = model[3 * base + k];
        __syncthreads();
        for (int j = 0; j < count; j++) {
            double dx = x - tile[3 * j], dy = y - tile[3 * j + 1], dz = z - tile[3 * j + 2], d2 = dx * dx + dy * dy + dz * dz;
            if (d2 < best) {
                best = d2;
                nearest = base + j;
            }
        }
        __syncthreads();
    }
    if (i < n) match[i] = nearest;
    block_reduce_into<Sum>(err, i < n ? sqrt(best) : 0.0);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int n = small ? 777 : 150000, m = small ? 301 : 5000, steps = small ? 1 : 35, n3 = 3 * n, m3 = 3 * m;
    double *host = host_array<double>(n3), *derr = device_array<double>(1), err;
    bench_fill(host, n3, 1, 0, 1);
    double *p = device_copy(host, n3);
    bench_fill(host, m3, 2, 0, 1);
    double *model = device_copy(host, m3);
    int *match = host_array<int>(n), *dmatch = device_array<int>(n);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            CHECK(cudaMemsetAsync(derr, 0, sizeof(double)));
            closest<<<ceil_div(n, THREADS), THREADS>>>(n, m, p, model, dmatch, derr);
            to_host(&err, derr, 1);
        }
        t[run] = synced_now() - start;
    }
    to_host(match, dmatch, n);
    bench_report("icpmatch", t, bench_check_int(match, n, 1) / m + err);
    return 0;
}
