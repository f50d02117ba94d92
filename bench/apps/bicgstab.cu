// bicgstab: the same five kernels an iteration; sums come back to the host through pinned memory.
#include "../bench.cuh"

#define IN const double *__restrict__
#define OUT double *__restrict__
// A block takes THREADS columns and every gridDim.y-th row.
#define CELLS                                                                                         \
    for (int i = blockIdx.x * THREADS + threadIdx.x + 1, j = blockIdx.y + 1, c = j * (nx + 2) + i;    \
         i <= nx && j <= ny; j += gridDim.y, c += gridDim.y * (nx + 2))

__device__ double apply(int nx, int ny, IN a, IN p, int c)
{
    int m = nx + 2, n = m * (ny + 2);
    return p[c] - a[c] * p[c - 1] - a[n + c] * p[c + 1] - a[2 * n + c] * p[c - m] - a[3 * n + c] * p[c + m];
}

__global__ void begin(int nx, int ny, IN b, OUT x, OUT r, OUT p, double *sums)
{
    double rho = 0;
    CELLS { x[c] = 0; r[c] = p[c] = b[c]; rho += b[c] * b[c]; }
    block_reduce_into<Sum>(sums, rho);
}

__global__ void first(int nx, int ny, IN a, IN b, IN p, OUT v, double *sums)
{
    double bv = 0;
    CELLS { double y = apply(nx, ny, a, p, c); v[c] = y; bv += b[c] * y; }
    block_reduce_into<Sum>(sums, bv);
}

__global__ void midway(int nx, int ny, double alpha, IN r, IN v, OUT s) { CELLS s[c] = r[c] - alpha * v[c]; }

__global__ void second(int nx, int ny, IN a, IN s, OUT t, double *sums)
{
    double ts = 0, tt = 0;
    CELLS { double y = apply(nx, ny, a, s, c); t[c] = y; ts += y * s[c]; tt += y * y; }
    block_reduce_into<Sum>(sums, ts);
    __syncthreads();
    block_reduce_into<Sum>(sums + 1, tt);
}

__global__ void advance(int nx, int ny, double alpha, double omega, IN b, IN p, IN s, IN t, OUT x, OUT r, double *sums)
{
    double next = 0, rr = 0;
    CELLS {
        x[c] = x[c] + alpha * p[c] + omega * s[c];
        double y = s[c] - omega * t[c];
        r[c] = y; next += b[c] * y; rr = fmax(rr, fabs(y));
    }
    block_reduce_into<Sum>(sums, next);
    block_reduce_into<MaxNonNegative>(sums + 1, rr);
}

__global__ void turn(int nx, int ny, double beta, double omega, IN r, IN v, OUT p)
{
    CELLS p[c] = r[c] + beta * (p[c] - omega * v[c]);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), nx = small ? 45 : 1500, ny = small ? 31 : 1300, steps = small ? 1 : 12;
    int n = (nx + 2) * (ny + 2);
    double *ha = host_array<double>(4 * n), *hb = host_array<double>(n), times[BENCH_RUNS], *h;
    bench_fill(ha, 4 * n, 1, 0.18, 0.24);
    bench_fill(hb, n, 2, -1.0, 1.0);
    auto zeros = [](int n) { double *q = device_array<double>(n); CHECK(cudaMemset(q, 0, n * sizeof(double))); return q; };
    double *a = device_copy(ha, 4 * n), *b = device_copy(hb, n), *sums = zeros(2);
    double *x = zeros(n), *r = zeros(n), *p = zeros(n), *v = zeros(n), *s = zeros(n), *t = zeros(n);
    CHECK(cudaMallocHost(&h, 2 * sizeof(double)));
    auto fetch = [&] { to_host(h, sums, 2); CHECK(cudaMemsetAsync(sums, 0, 2 * sizeof(double))); };
    int across = ceil_div(nx, THREADS);
    auto once = [&](auto kernel) { return dim3(across, std::min(ny, resident_blocks(kernel) / across)); };
    dim3 all(across, ny), g0 = once(begin), g1 = once(first), g2 = once(second), g3 = once(advance);

    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int step = 0; step < steps; step++) {
            begin<<<g0, THREADS>>>(nx, ny, b, x, r, p, sums);
            fetch();
            double rho = h[0];
            for (int it = 0; it < 6; it++) {
                first<<<g1, THREADS>>>(nx, ny, a, b, p, v, sums);
                fetch();
                double alpha = rho / h[0];
                midway<<<all, THREADS>>>(nx, ny, alpha, r, v, s);
                second<<<g2, THREADS>>>(nx, ny, a, s, t, sums);
                fetch();
                double omega = h[0] / h[1];
                advance<<<g3, THREADS>>>(nx, ny, alpha, omega, b, p, s, t, x, r, sums);
                fetch();
                if (h[1] < 1e-30)
                    break;
                double beta = h[0] / rho * alpha / omega;
                rho = h[0];
                turn<<<all, THREADS>>>(nx, ny, beta, omega, r, v, p);
            }
        }
        times[run] = synced_now() - start;
    }
    to_host(hb, x, n);
    bench_report("bicgstab", times, bench_check(hb, n, 1));
}
