// shallow: three kernels a step: the maximum, velocities with their fluxes, and the depth.
#include "../bench.cuh"

constexpr double G = 9.81;

__global__ void deepest(int n, const double *__restrict__ h, double *result)
{
    double m = 0;
    for (int c = blockIdx.x * THREADS + threadIdx.x; c < n; c += gridDim.x * THREADS)
        m = fmax(m, h[c]);
    block_reduce_into<MaxNonNegative>(result, m);
}

// The faces east and north of cell c are at c; those on a wall stay zero.
__global__ void faces(int nx, int ny, double dt, const double *__restrict__ h, const double *__restrict__ bed,
                      double *__restrict__ u, double *__restrict__ v, double *__restrict__ fx, double *__restrict__ fy)
{
    int i = blockIdx.x * 64 + threadIdx.x, j = blockIdx.y * 4 + threadIdx.y, c = j * nx + i;
    if (i >= nx || j >= ny)
        return;
    int e = i < nx - 1 ? c + 1 : c, n = j < ny - 1 ? c + nx : c;
    double hc = h[c], he = h[e], hn = h[n];
    double x = 0.99 * u[c] - dt * G * (he + bed[e] - hc - bed[c]);
    double y = 0.99 * v[c] - dt * G * (hn + bed[n] - hc - bed[c]);
    x = e == c ? 0.0 : x;
    y = n == c ? 0.0 : y;
    u[c] = x, fx[c] = x * (x > 0 ? hc : he);
    v[c] = y, fy[c] = y * (y > 0 ? hc : hn);
}

__global__ void depth(int nx, int ny, double dt, const double *__restrict__ fx, const double *__restrict__ fy,
                      double *__restrict__ h)
{
    int i = blockIdx.x * 64 + threadIdx.x, j = blockIdx.y * 4 + threadIdx.y, c = j * nx + i;
    if (i < nx && j < ny)
        h[c] = fmax(0.9, h[c] - dt * (fx[c] - (i ? fx[c - 1] : 0.0) + fy[c] - (j ? fy[c - nx] : 0.0)));
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), nx = small ? 53 : 3000, ny = small ? 37 : 2200, steps = small ? 2 : 40;
    int n = nx * ny, blocks = resident_blocks(deepest);
    double *host = host_array<double>(n), t[BENCH_RUNS], hmax;
    bench_fill(host, n, 1, 0.9, 1.1);
    double *h = device_copy(host, n);
    bench_fill(host, n, 2, 0.0, 0.05);
    double *bed = device_copy(host, n), *u = device_array<double>(n), *v = device_array<double>(n);
    double *fx = device_array<double>(n), *fy = device_array<double>(n), *result = device_array<double>(1);
    CHECK(cudaMemset(u, 0, n * sizeof(double)));
    CHECK(cudaMemset(v, 0, n * sizeof(double)));
    dim3 block(64, 4), grid(ceil_div(nx, 64), ceil_div(ny, 4));
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            CHECK(cudaMemsetAsync(result, 0, sizeof(double)));
            deepest<<<blocks, THREADS>>>(n, h, result);
            to_host(&hmax, result, 1);
            double dt = 0.3 / sqrt(G * hmax);
            faces<<<grid, block>>>(nx, ny, dt, h, bed, u, v, fx, fy);
            depth<<<grid, block>>>(nx, ny, dt, fx, fy, h);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, h, n);
    bench_report("shallow", t, bench_check(host, n, 1));
}
