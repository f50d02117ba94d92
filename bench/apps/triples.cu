// triples: a block for each (p6, p5, p4), with its slices of both operands in shared memory; a thread for each (h3, h2).
#include "../bench.cuh"

__global__ void holes(int nh, int np, const double *__restrict__ t2, const double *__restrict__ v2, double *__restrict__ t3)
{
    extern __shared__ double a[];
    int x = threadIdx.x, y = threadIdx.y, hh = nh * nh, p = y * nh + x, p6 = blockIdx.x, p5 = blockIdx.y, p4 = blockIdx.z;
    double *b = a + hh;
    a[p] = t2[((y * np + p5) * np + p4) * nh + x]; // a[h1][h7]
    for (int h7 = 0; h7 < nh; h7++)
        b[h7 * hh + p] = v2[(h7 * np + p6) * hh + p];
    __syncthreads();
    t3 += ((p4 * np + p5) * np + p6) * nh * hh + p;
    for (int h1 = 0; h1 < nh; h1++) {
        double sum = t3[h1 * hh];
        for (int h7 = 0; h7 < nh; h7++)
            sum -= a[h1 * nh + h7] * b[h7 * hh + p];
        t3[h1 * hh] = sum;
    }
}

__global__ void particles(int nh, int np, const double *__restrict__ t2, const double *__restrict__ v2, double *__restrict__ t3)
{
    extern __shared__ double b[];
    int h3 = threadIdx.x, h2 = threadIdx.y, hh = nh * nh, p = h2 * nh + h3, p6 = blockIdx.x, p5 = blockIdx.y, p4 = blockIdx.z;
    for (int e = p; e < nh * np; e += hh)
        b[e % np * nh + e / np] = v2[(p5 * np + p6) * nh * np + e]; // b[p7][h3]
    __syncthreads();
    t3 += ((p4 * np + p5) * np + p6) * nh * hh + p;
    for (int h1 = 0; h1 < nh; h1++) {
        const double *a = t2 + ((h2 * nh + h1) * np + p4) * np;
        double sum = t3[h1 * hh];
        for (int p7 = 0; p7 < np; p7++)
            sum += a[p7] * b[p7 * nh + h3];
        t3[h1 * hh] = sum;
    }
}

double *operand(int n, int salt)
{
    double *h = host_array<double>(n);
    bench_fill(h, n, salt, -1.0, 1.0);
    return device_copy(h, n);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), nh = small ? 3 : 14, np = small ? 5 : 22, steps = small ? 1 : 12;
    int n = nh * nh * nh * np * np * np;
    double *t2h = operand(nh * nh * np * np, 1), *v2h = operand(nh * nh * nh * np, 2);
    double *t2p = operand(nh * nh * np * np, 3), *v2p = operand(nh * np * np * np, 4);
    double *t3 = device_array<double>(n), *h = host_array<double>(n), t[BENCH_RUNS];
    CHECK(cudaMemset(t3, 0, n * sizeof(double)));
    dim3 grid(np, np, np), block(nh, nh);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            holes<<<grid, block, nh * nh * (nh + 1) * sizeof(double)>>>(nh, np, t2h, v2h, t3);
            particles<<<grid, block, nh * np * sizeof(double)>>>(nh, np, t2p, v2p, t3);
        }
        t[run] = synced_now() - start;
    }
    to_host(h, t3, n);
    bench_report("triples", t, bench_check(h, n, 1));
}
