// yee: a thread for each cell, one kernel for H and one for E.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__global__ void update_h(int nx, int ny, In ex, In ey, In ez, Out hx, Out hy, Out hz)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= nx - 1 || j >= ny - 1) return;
    int p = nx * ny, c = blockIdx.z * p + j * nx + i;
    hx[c] += 0.4 * (ey[c + p] - ey[c] - ez[c + nx] + ez[c]);
    hy[c] += 0.4 * (ez[c + 1] - ez[c] - ex[c + p] + ex[c]);
    hz[c] += 0.4 * (ex[c + nx] - ex[c] - ey[c + 1] + ey[c]);
}

__global__ void update_e(int nx, int ny, Out ex, Out ey, Out ez, In hx, In hy, In hz, In ca, In cb)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < 1 || j < 1 || i >= nx - 1 || j >= ny - 1) return;
    int p = nx * ny, c = (blockIdx.z + 1) * p + j * nx + i;
    ex[c] = ca[c] * ex[c] + cb[c] * (hz[c] - hz[c - nx] - hy[c] + hy[c - p]);
    ey[c] = ca[c] * ey[c] + cb[c] * (hx[c] - hx[c - p] - hz[c] + hz[c - 1]);
    ez[c] = ca[c] * ez[c] + cb[c] * (hy[c] - hy[c - 1] - hx[c] + hx[c - nx]);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nx = small ? 35 : 200, ny = small ? 13 : 170, nz = small ? 9 : 140, steps = small ? 2 : 60, n = nx * ny * nz;
    double *host = host_array<double>(n), check = 0;
    bench_fill(host, n, 1, -1, 1);
    double *ex = device_copy(host, n);
    bench_fill(host, n, 2, -1, 1);
    double *ey = device_copy(host, n);
    bench_fill(host, n, 3, -1, 1);
    double *ez = device_copy(host, n);
    bench_fill(host, n, 7, 0.995, 1);
    double *ca = device_copy(host, n);
    bench_fill(host, n, 8, 0.3, 0.5);
    double *cb = device_copy(host, n);
    memset(host, 0, n * sizeof(double));
    double *hx = device_copy(host, n), *hy = device_copy(host, n), *hz = device_copy(host, n);
    dim3 block(32, 8), gh(ceil_div(nx, 32), ceil_div(ny, 8), nz - 1), ge(gh.x, gh.y, nz - 2);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            update_h<<<gh, block>>>(nx, ny, ex, ey, ez, hx, hy, hz);
            update_e<<<ge, block>>>(nx, ny, ex, ey, ez, hx, hy, hz, ca, cb);
        }
        t[run] = synced_now() - start;
    }
    double *e[3] = {ex, ey, ez};
    for (int a = 0; a < 3; a++) {
        to_host(host, e[a], n);
        check += bench_check(host, n, a + 1);
    }
    bench_report("yee", t, check);
    return 0;
}
