// wave: each thread marches a stretch of z with its column in registers; x and y neighbours come through the cache.
#include "../bench.cuh"

constexpr int R = 4, STRETCH = 32;
__constant__ float coef[R + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

__global__ void step(int nx, int ny, int nz, const float *__restrict__ vel, const float *__restrict__ u, float *__restrict__ v)
{
    int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y + R, k = blockIdx.z * STRETCH + R;
    if (i < R || i >= nx - R || j >= ny - R)
        return;
    int plane = nx * ny, p = k * plane + j * nx + i, end = min(k + STRETCH, nz - R);
    float z[2 * R + 1];
    for (int r = 1; r <= 2 * R; r++)
        z[r] = u[p + (r - 1 - R) * plane];
    for (; k < end; k++, p += plane) {
        for (int r = 0; r < 2 * R; r++)
            z[r] = z[r + 1];
        z[2 * R] = u[p + R * plane];
        float lap = 3.0f * coef[0] * z[R];
        for (int r = 1; r <= R; r++)
            lap += coef[r] * (u[p + r] + u[p - r] + u[p + r * nx] + u[p - r * nx] + z[R + r] + z[R - r]);
        v[p] = 2.0f * z[R] - v[p] + vel[p] * lap;
    }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    int nx = small ? 29 : 408, ny = small ? 19 : 328, nz = small ? 17 : 264, steps = small ? 2 : 24, n = nx * ny * nz;
    float *h = host_array<float>(n);
    bench_fill_float(h, n, 1, 0.05, 0.1);
    float *vel = device_copy(h, n);
    bench_fill_float(h, n, 2, -1.0, 1.0);
    float *u = device_copy(h, n), *v = device_copy(h, n);
    dim3 grid(ceil_div(nx - R, 32), ceil_div(ny - 2 * R, 8), ceil_div(nz - 2 * R, STRETCH));
    double t[BENCH_RUNS];
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            step<<<grid, dim3(32, 8)>>>(nx, ny, nz, vel, u, v);
            std::swap(u, v);
        }
        t[run] = synced_now() - start;
    }
    to_host(h, u, n);
    bench_report("wave", t, bench_check_float(h, n, 1));
}
