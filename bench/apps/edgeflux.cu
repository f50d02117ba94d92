// edgeflux: a thread for each edge, with atomicAdd.
#include "../bench.cuh"

using In = const double *__restrict__;
using Out = double *__restrict__;

__global__ void fluxes(int ne, const int *__restrict__ edge, In normal, In q, Out res)
{
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= ne) return;
    int l = edge[2 * e], r = edge[2 * e + 1];
    double nx = normal[2 * e], ny = normal[2 * e + 1];
    double hl = 2 + q[3 * l], ul = q[3 * l + 1], vl = q[3 * l + 2];
    double hr = 2 + q[3 * r], ur = q[3 * r + 1], vr = q[3 * r + 2];
    double wl = (ul * nx + vl * ny) / hl, wr = (ur * nx + vr * ny) / hr;
    double speed = fmax(fabs(wl), fabs(wr)) + sqrt(9.81 * fmax(hl, hr) * (nx * nx + ny * ny));
    double dp = 4.905 * (hl * hl + hr * hr - 8), flux[3];
    flux[0] = 0.5 * (hl * wl + hr * wr - speed * (hr - hl));
    flux[1] = 0.5 * (ul * wl + ur * wr + dp * nx - speed * (ur - ul));
    flux[2] = 0.5 * (vl * wl + vr * wr + dp * ny - speed * (vr - vl));
    for (int v = 0; v < 3; v++) {
        atomicAdd(&res[3 * l + v], -flux[v]);
        atomicAdd(&res[3 * r + v], flux[v]);
    }
}

__global__ void advance(int nq, Out q, Out res)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= nq) return;
    q[i] += 1e-4 * res[i];
    res[i] = 0;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int side = small ? 23 : 1100, steps = small ? 2 : 70, nn = side * side, ne = 3 * nn, nq = 3 * nn, ne2 = 2 * ne;
    int *edge = (int *)bench_malloc(sizeof(int) * ne2);
    /* Banded but irregular, as after a bandwidth-reducing renumbering. */
    for (int e = 0; e < ne; e++) {
        edge[2 * e] = e / 3;
        edge[2 * e + 1] = (e / 3 + 1 + (e % 3 ? side : 0) + (int)(16 * bench_rand(e, 9))) % nn;
    }
    double *host = host_array<double>(ne2);
    int *dedge = device_copy(edge, ne2);
    bench_fill(host, nq, 1, -0.3, 0.3);
    double *q = device_copy(host, nq);
    bench_fill(host, ne2, 2, -1, 1);
    double *normal = device_copy(host, ne2);
    bench_fill(host, nq, 3, 0, 0);
    double *res = device_copy(host, nq);
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int s = 0; s < steps; s++) {
            fluxes<<<ceil_div(ne, THREADS), THREADS>>>(ne, dedge, normal, q, res);
            advance<<<ceil_div(nq, THREADS), THREADS>>>(nq, q, res);
        }
        t[run] = synced_now() - start;
    }
    to_host(host, q, nq);
    bench_report("edgeflux", t, bench_check(host, nq, 1));
    return 0;
}
