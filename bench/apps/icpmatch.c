/* icpmatch: the matching step of iterative closest point: nearest model point, and the total error. */
#include <math.h>
#include "../bench.h"

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int n = small ? 777 : 150000, m = small ? 301 : 5000, steps = small ? 1 : 35, n3 = 3 * n, m3 = 3 * m;
    double *p = bench_malloc(sizeof(double) * n3);
    bench_fill(p, n3, 1, 0, 1);
    double *model = bench_malloc(sizeof(double) * m3);
    bench_fill(model, m3, 2, 0, 1);
    int *match = bench_malloc(sizeof(int) * n);
    double err = 0;
#pragma acc data copyin(p[0:n3], model[0:m3]) copyout(match[0:n])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
            err = 0;
#pragma acc parallel loop reduction(+:err)
            for (int i = 0; i < n; i++) {
                double best = 1e30;
                int nearest = -1;
                for (int j = 0; j < m; j++) {
                    double d2 = 0;
                    for (int d = 0; d < 3; d++) {
                        double diff = p[3 * i + d] - model[3 * j + d];
                        d2 += diff * diff;
                    }
                    if (d2 < best) {
                        best = d2;
                        nearest = j;
                    }
                }
                match[i] = nearest;
                err += sqrt(best);
            }
        }
#pragma acc wait
        t[run] = bench_now() - start;
    }
    bench_report("icpmatch", t, bench_check_int(match, n, 1) / m + err);
    return 0;
}
