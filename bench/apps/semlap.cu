// semlap: a block for each element, a thread for each node, the element in shared memory.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

constexpr int LX = 6, NP = LX * LX * LX;

__global__ void stiffness(In u, In g, In dm, Out w)
{
    __shared__ double d[LX][LX], v[LX][LX][LX], ur[LX][LX][LX], us[LX][LX][LX], ut[LX][LX][LX];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, p = (k * LX + j) * LX + i, e = blockIdx.x;
    if (k == 0) d[j][i] = dm[p];
    v[k][j][i] = u[e * NP + p];
    __syncthreads();
    double wr = 0, ws = 0, wt = 0, sum = 0;
    for (int l = 0; l < LX; l++) {
        wr += d[l][i] * v[k][j][l];
        ws += d[l][j] * v[k][l][i];
        wt += d[l][k] * v[l][j][i];
    }
    g += e * 6 * NP + p;
    ur[k][j][i] = g[0] * wr + g[NP] * ws + g[2 * NP] * wt;
    us[k][j][i] = g[NP] * wr + g[3 * NP] * ws + g[4 * NP] * wt;
    ut[k][j][i] = g[2 * NP] * wr + g[4 * NP] * ws + g[5 * NP] * wt;
    __syncthreads();
    for (int l = 0; l < LX; l++)
        sum = sum + d[i][l] * ur[k][j][l] + d[j][l] * us[k][l][i] + d[k][l] * ut[l][j][i];
    w[e * NP + p] = sum;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int nel = small ? 23 : 18000, steps = small ? 1 : 160, n = NP * nel, ng = 6 * n, nd = LX * LX;
    double *host = host_array<double>(ng), *w = device_array<double>(n);
    bench_fill(host, n, 1, -1, 1);
    double *u = device_copy(host, n);
    bench_fill(host, ng, 2, 0, 1);
    double *g = device_copy(host, ng);
    bench_fill(host, nd, 3, -1, 1);
    double *d = device_copy(host, nd);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            stiffness<<<nel, dim3(LX, LX, LX)>>>(u, g, d, w);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, w, n);
    bench_report("semlap", t, bench_check(host, n, 1));
    return 0;
}
