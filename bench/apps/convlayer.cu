// convlayer: a thread for each output, the block's filter in shared memory.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

constexpr int MAX_CHANNELS = 64;

__global__ void conv(int ci, int co, int h, int w, const float *__restrict__ in, const float *__restrict__ wt,
                     const float *__restrict__ bias, float *__restrict__ out)
{
    __shared__ float filter[MAX_CHANNELS * 9];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, b = blockIdx.z / co, o = blockIdx.z % co;
    for (int i = threadIdx.y * 32 + threadIdx.x; i < ci * 9; i += 256)
        filter[i] = wt[o * ci * 9 + i];
    __syncthreads();
    if (x >= w || y >= h) return;
    float sum = bias[o];
    const float *p = in + (b * ci * (h + 2) + y) * (w + 2) + x;
    for (int c = 0; c < ci; c++, p += (h + 2) * (w + 2))
        for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++)
                sum += p[ky * (w + 2) + kx] * filter[c * 9 + ky * 3 + kx];
    out[(blockIdx.z * h + y) * w + x] = fmaxf(sum, 0.0f);
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nb = small ? 2 : 8, ci = small ? 5 : 32, co = small ? 7 : 48, h = small ? 13 : 112, w = small ? 19 : 120;
    int steps = small ? 1 : 35, ni = nb * ci * (h + 2) * (w + 2), nw = co * ci * 9, no = nb * co * h * w;
    float *in = (float *)bench_malloc(sizeof(float) * ni), *wt = (float *)bench_malloc(sizeof(float) * nw);
    float *bias = (float *)bench_malloc(sizeof(float) * co), *out = (float *)bench_malloc(sizeof(float) * no);
    /* Multiples of 1/64, so that the sums are exact in any order. */
    for (int i = 0; i < ni; i++) in[i] = (int)(128 * bench_rand(i, 1) - 64) / 64.0f;
    for (int i = 0; i < nw; i++) wt[i] = (int)(128 * bench_rand(i, 2) - 64) / 64.0f;
    for (int i = 0; i < co; i++) bias[i] = (int)(128 * bench_rand(i, 3) - 64) / 64.0f;
    float *din = device_copy(in, ni), *dwt = device_copy(wt, nw), *db = device_copy(bias, co), *dout = device_array<float>(no);
    dim3 block(32, 8), grid(ceil_div(w, 32), ceil_div(h, 8), nb * co);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            conv<<<grid, block>>>(ci, co, h, w, din, dwt, db, dout);
        }
        t[run] = synced_now() - start;
    }
    to_host(out, dout, no);
    bench_report("convlayer", t, bench_check_float(out, no, 1));
    return 0;
}
