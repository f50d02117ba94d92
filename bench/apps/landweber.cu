// landweber: A x with 32 rows by 32 column slices in a block; the transpose with a block for each column.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__global__ void residual(int m, int n, In a, In x, In b, Out r)
{
    __shared__ double part[32][32];
    int i = blockIdx.x * 32 + threadIdx.x;
    double sum = 0;
    if (i < m)
        for (int j = threadIdx.y; j < n; j += 32)
            sum += a[(size_t)j * m + i] * x[j];
    part[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y == 0 && i < m) {
        for (int k = 1; k < 32; k++)
            sum += part[k][threadIdx.x];
        r[i] = b[i] - sum;
    }
}

__global__ void correct(int m, double omega, In a, In r, Out x)
{
    double sum = 0;
    for (int i = threadIdx.x; i < m; i += THREADS)
        sum += a[(size_t)blockIdx.x * m + i] * r[i];
    block_reduce_into<Sum>(x + blockIdx.x, omega * sum);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int m = small ? 301 : 7000, n = small ? 157 : 4200, steps = small ? 2 : 100, mn = m * n;
    double *host = host_array<double>(mn), *r = device_array<double>(m);
    bench_fill(host, mn, 1, -1, 1);
    double *a = device_copy(host, mn);
    bench_fill(host, m, 2, -1, 1);
    double *b = device_copy(host, m);
    bench_fill(host, n, 3, -1, 1);
    double *x = device_copy(host, n);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            residual<<<ceil_div(m, 32), dim3(32, 32)>>>(m, n, a, x, b, r);
            correct<<<n, THREADS>>>(m, 0.05 / (m + n), a, r, x);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, x, n);
    bench_report("landweber", t, bench_check(host, n, 1));
    return 0;
}
