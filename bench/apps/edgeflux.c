/* edgeflux: shallow-water Rusanov fluxes over the edges of an unstructured mesh, scattered with atomics. */
#include <math.h>
#include "../bench.h"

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
    double *q = bench_malloc(sizeof(double) * nq);
    bench_fill(q, nq, 1, -0.3, 0.3);
    double *normal = bench_malloc(sizeof(double) * ne2);
    bench_fill(normal, ne2, 2, -1, 1);
    double *res = bench_malloc(sizeof(double) * nq);
    bench_fill(res, nq, 3, 0, 0);
#pragma acc data copy(q[0:nq]) copyin(edge[0:ne2], normal[0:ne2], res[0:nq])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
#pragma acc parallel loop
            for (int e = 0; e < ne; e++) {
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
#pragma acc atomic update
                    res[3 * l + v] -= flux[v];
#pragma acc atomic update
                    res[3 * r + v] += flux[v];
                }
            }
#pragma acc parallel loop
            for (int i = 0; i < nq; i++) {
                q[i] += 1e-4 * res[i];
                res[i] = 0;
            }
        }
#pragma acc wait
        t[run] = bench_now() - start;
    }
    bench_report("edgeflux", t, bench_check(q, nq, 1));
    return 0;
}
