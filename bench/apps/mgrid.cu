// mgrid: a kernel for each colour, restriction and prolongation, on every level.
#include "../bench.cuh"

struct Level { int n; double *u, *f; } lev[9];

__global__ void relax(int n, int colour, double *__restrict__ u, const double *__restrict__ f)
{
    int j = blockIdx.y * 8 + threadIdx.y + 1, k = blockIdx.z + 1, m = n + 2;
    int i = 2 * (blockIdx.x * 32 + threadIdx.x) + 1 + ((j + k + colour) & 1), p = (k * m + j) * m + i;
    if (i <= n && j <= n)
        u[p] = (f[p] + u[p - 1] + u[p + 1] + u[p - m] + u[p + m] + u[p - m * m] + u[p + m * m]) * (1.0 / 6.0);
}

__global__ void coarsen(int n, const double *__restrict__ u, const double *__restrict__ f,
                        double *__restrict__ uc, double *__restrict__ fc)
{
    int i = blockIdx.x * 32 + threadIdx.x + 1, j = blockIdx.y * 8 + threadIdx.y + 1, k = blockIdx.z + 1, m = 2 * n + 2;
    if (i > n || j > n)
        return;
    double r = 0;
    for (int c = -1; c <= 0; c++)
        for (int b = -1; b <= 0; b++)
            for (int a = -1; a <= 0; a++) {
                int p = ((2 * k + c) * m + 2 * j + b) * m + 2 * i + a;
                r = r + f[p] - 6.0 * u[p] + u[p - 1] + u[p + 1] + u[p - m] + u[p + m] + u[p - m * m] + u[p + m * m];
            }
    int q = (k * (n + 2) + j) * (n + 2) + i;
    fc[q] = 0.25 * r;
    uc[q] = 0.0;
}

__global__ void prolong(int n, const double *__restrict__ uc, double *__restrict__ u)
{
    int i = blockIdx.x * 32 + threadIdx.x + 1, j = blockIdx.y * 8 + threadIdx.y + 1, k = blockIdx.z + 1;
    int m = n + 2, c = n / 2 + 2;
    if (i <= n && j <= n)
        u[(k * m + j) * m + i] += uc[((k + 1) / 2 * c + (j + 1) / 2) * c + (i + 1) / 2];
}

const dim3 BLOCK(32, 8);
dim3 grid(int nx, int n) { return dim3(ceil_div(nx, 32), ceil_div(n, 8), n); }

void smooth(Level &l, int sweeps)
{
    for (int s = 0; s < 2 * sweeps; s++)
        relax<<<grid(l.n / 2, l.n), BLOCK>>>(l.n, s & 1, l.u, l.f);
}

void vcycle(int m)
{
    Level &l = lev[m], &c = lev[m - 1];
    smooth(l, 2);
    if (m > 1) {
        coarsen<<<grid(c.n, c.n), BLOCK>>>(c.n, l.u, l.f, c.u, c.f);
        vcycle(m - 1);
        prolong<<<grid(l.n, l.n), BLOCK>>>(l.n, c.u, l.u);
    }
    smooth(l, 2);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), top = small ? 4 : 8, steps = small ? 1 : 6, size = 0;
    for (int m = 1; m <= top; m++) {
        int n = 1 << m;
        size = (n + 2) * (n + 2) * (n + 2);
        lev[m] = {n, device_array<double>(size), device_array<double>(size)};
        CHECK(cudaMemset(lev[m].u, 0, size * sizeof(double)));
        CHECK(cudaMemset(lev[m].f, 0, size * sizeof(double)));
    }
    double *h = host_array<double>(size), t[BENCH_RUNS];
    bench_fill(h, size, 1, -1.0, 1.0);
    to_device(lev[top].f, h, size);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++)
            vcycle(top);
        t[run] = synced_now() - start;
    }
    to_host(h, lev[top].u, size);
    bench_report("mgrid", t, bench_check(h, size, 1));
}
