// vdiff: a thread for each column, the closure fused into the forward sweep.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

constexpr int MAX_LEVELS = 64;

__global__ void mix(int ncol, int nlev, double dt, Out th, In u, In dz, In flux)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= ncol) return;
    double cp[MAX_LEVELS], dp[MAX_LEVELS], below = 0, cl = 0, dl = 0;
    for (int k = 0; k < nlev; k++) {
        int p = k * ncol + i;
        double g = 0, d = th[p];
        if (k < nlev - 1) {
            double h = 0.5 * (dz[p] + dz[p + ncol]), du = (u[p + ncol] - u[p]) / h, shear = du * du + 1e-3;
            double ri = 0.033 * (th[p + ncol] - d) / (h * shear);
            g = dt * (0.1 + 20 * sqrt(shear) / (1 + 5 * fmax(ri, 0.0))) / h;
        }
        double a = -below / dz[p], c = -g / dz[p], m = 1 / (1 - a - c - a * cl);
        if (k == 0) d += dt * flux[i] / dz[p];
        cp[k] = cl = c * m;
        dp[k] = dl = (d - a * dl) * m;
        below = g;
    }
    th[(nlev - 1) * ncol + i] = dl;
    for (int k = nlev - 2; k >= 0; k--)
        th[k * ncol + i] = dl = dp[k] - cp[k] * dl;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int ncol = small ? 301 : 120000, nlev = small ? 17 : 60, steps = small ? 2 : 90, n = ncol * nlev;
    double *host = host_array<double>(n);
    bench_fill(host, n, 1, -5, 5);
    double *th = device_copy(host, n);
    bench_fill(host, n, 2, 0, 10);
    double *u = device_copy(host, n);
    bench_fill(host, n, 3, 50, 100);
    double *dz = device_copy(host, n);
    bench_fill(host, ncol, 4, -0.1, 0.1);
    double *flux = device_copy(host, ncol);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            mix<<<ceil_div(ncol, 128), 128>>>(ncol, nlev, 10.0, th, u, dz, flux);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, th, n);
    bench_report("vdiff", t, bench_check(host, n, 1));
    return 0;
}
