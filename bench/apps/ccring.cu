// ccring: 16 by 16 shared-memory tiles over (a, b), a grid layer for each (i, j).
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__global__ void ring(int nv, int no, In t2, In w, Out r)
{
    __shared__ double ts[16][16], ws[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, a = blockIdx.x * 16 + tx, b0 = blockIdx.y * 16;
    int i = blockIdx.z % no, j = blockIdx.z / no;
    double sum = 0;
    for (int k = 0; k < no; k++)
        for (int c0 = 0; c0 < nv; c0 += 16) {
            int c = c0 + ty;
            ts[ty][tx] = c < nv && a < nv ? t2[((k * no + i) * nv + c) * nv + a] : 0.0;
            ws[ty][tx] = c < nv && b0 + tx < nv ? w[((k * no + j) * nv + c) * nv + b0 + tx] : 0.0;
            __syncthreads();
#pragma unroll
            for (int l = 0; l < 16; l++)
                sum += ts[l][tx] * ws[l][ty];
            __syncthreads();
        }
    if (a < nv && b0 + ty < nv) r[(blockIdx.z * nv + b0 + ty) * nv + a] += sum;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nv = small ? 19 : 76, no = small ? 3 : 20, steps = small ? 1 : 14, n = nv * nv * no * no;
    double *host = host_array<double>(n);
    bench_fill(host, n, 1, -1, 1);
    double *r = device_copy(host, n);
    bench_fill(host, n, 2, -0.1, 0.1);
    double *t2 = device_copy(host, n);
    bench_fill(host, n, 3, -1, 1);
    double *w = device_copy(host, n);
    dim3 block(16, 16), grid(ceil_div(nv, 16), ceil_div(nv, 16), no * no);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            ring<<<grid, block>>>(nv, no, t2, w, r);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, r, n);
    bench_report("ccring", t, bench_check(host, n, 1));
    return 0;
}
