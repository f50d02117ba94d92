/* convlayer: a multi-channel 3x3 convolution with bias and ReLU, in single precision. */
#include <math.h>
#include "../bench.h"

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
#pragma acc data copyin(in[0:ni], wt[0:nw], bias[0:co]) copyout(out[0:no])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
#pragma acc parallel loop collapse(4)
            for (int b = 0; b < nb; b++)
                for (int o = 0; o < co; o++)
                    for (int y = 0; y < h; y++)
                        for (int x = 0; x < w; x++) {
                            float sum = bias[o];
                            for (int c = 0; c < ci; c++)
                                for (int ky = 0; ky < 3; ky++)
                                    for (int kx = 0; kx < 3; kx++)
                                        sum += in[((b * ci + c) * (h + 2) + y + ky) * (w + 2) + x + kx] *
                                               wt[((o * ci + c) * 3 + ky) * 3 + kx];
                            out[((b * co + o) * h + y) * w + x] = fmaxf(sum, 0.0f);
                        }
        }
#pragma acc wait
        t[run] = bench_now() - start;
    }
    bench_report("convlayer", t, bench_check_float(out, no, 1));
    return 0;
}
