// sem: a block for each element, a thread for each node, with the element in shared memory.
#include "../bench.cuh"

constexpr int N = 8, P = N * N * N;

__global__ void __launch_bounds__(P) ax(const double *__restrict__ dm, const double *__restrict__ g,
                                        const double *__restrict__ u, double *__restrict__ w)
{
    __shared__ double d[N][N + 1], su[N][N][N], ur[N][N][N], us[N][N][N], ut[N][N][N];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, p = (k * N + j) * N + i, e = blockIdx.x;
    if (k == 0)
        d[j][i] = dm[p];
    su[k][j][i] = u[e * P + p];
    g += e * 6 * P + p;
    double g1 = g[0], g2 = g[P], g3 = g[2 * P], g4 = g[3 * P], g5 = g[4 * P], g6 = g[5 * P];
    __syncthreads();
    double r = 0, s = 0, t = 0;
    for (int l = 0; l < N; l++) {
        r += d[l][i] * su[k][j][l];
        s += d[l][j] * su[k][l][i];
        t += d[l][k] * su[l][j][i];
    }
    ur[k][j][i] = g1 * r + g2 * s + g3 * t;
    us[k][j][i] = g2 * r + g4 * s + g5 * t;
    ut[k][j][i] = g3 * r + g5 * s + g6 * t;
    __syncthreads();
    r = 0;
    for (int l = 0; l < N; l++)
        r = r + d[i][l] * ur[k][j][l] + d[j][l] * us[k][l][i] + d[k][l] * ut[l][j][i];
    w[e * P + p] = r;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), nel = small ? 13 : 10007, steps = small ? 1 : 50, n = nel * P;
    double d[N * N], *g = host_array<double>(6 * n), *u = host_array<double>(n), t[BENCH_RUNS];
    bench_fill(d, N * N, 1, -1.0, 1.0);
    bench_fill(g, 6 * n, 2, 0.0, 1.0);
    bench_fill(u, n, 3, -1.0, 1.0);
    double *d_d = device_copy(d, N * N), *d_g = device_copy(g, 6 * n), *d_u = device_copy(u, n);
    double *d_w = device_array<double>(n);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++)
            ax<<<nel, dim3(N, N, N)>>>(d_d, d_g, d_u, d_w);
        t[run] = synced_now() - start;
    }
    to_host(u, d_w, n);
    bench_report("sem", t, bench_check(u, n, 1));
}
