// gammacdf: a thread for each element.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__device__ double gamma_p(double a, double x)
{
    double term = 1 / a, sum = term;
    for (int k = 1; k < 200; k++) {
        term *= x / (a + k);
        sum += term;
        if (term < 1e-15 * sum) break;
    }
    return sum * exp(a * log(x) - x - lgamma(a));
}

__global__ void cdfs(int n, In a, In x, Out exact, Out approx)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double z = (cbrt(x[i] / a[i]) - 1 + 1 / (9 * a[i])) * 3 * sqrt(a[i]);
    exact[i] = gamma_p(a[i], x[i]);
    approx[i] = 0.5 * erfc(-z * 0.7071067811865476);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int n = small ? 1003 : 3000000, steps = small ? 1 : 60;
    double *host = host_array<double>(n), *exact = device_array<double>(n), *approx = device_array<double>(n);
    bench_fill(host, n, 1, 0.5, 10);
    double *a = device_copy(host, n);
    bench_fill(host, n, 2, 0.05, 12);
    double *x = device_copy(host, n);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            cdfs<<<ceil_div(n, THREADS), THREADS>>>(n, a, x, exact, approx);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, exact, n);
    double check = bench_check(host, n, 1);
    to_host(host, approx, n);
    bench_report("gammacdf", t, check + bench_check(host, n, 2));
    return 0;
}
