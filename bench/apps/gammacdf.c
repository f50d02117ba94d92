/* gammacdf: the incomplete gamma function by its series, beside the Wilson-Hilferty approximation. */
#include <math.h>
#include "../bench.h"

#pragma acc routine seq
static double gamma_p(double a, double x)
{
    double term = 1 / a, sum = term;
    for (int k = 1; k < 200; k++) {
        term *= x / (a + k);
        sum += term;
        if (term < 1e-15 * sum) break;
    }
    return sum * exp(a * log(x) - x - lgamma(a));
}

static void cdfs(int n, const double *restrict a, const double *restrict x, double *restrict exact, double *restrict approx)
{
#pragma acc kernels loop independent present(a[0:n], x[0:n], exact[0:n], approx[0:n])
    for (int i = 0; i < n; i++) {
        double z = (cbrt(x[i] / a[i]) - 1 + 1 / (9 * a[i])) * 3 * sqrt(a[i]);
        exact[i] = gamma_p(a[i], x[i]);
        approx[i] = 0.5 * erfc(-z * 0.7071067811865476);
    }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    double t[BENCH_RUNS];
    int n = small ? 1003 : 3000000, steps = small ? 1 : 60;
    double *a = bench_malloc(sizeof(double) * n);
    bench_fill(a, n, 1, 0.5, 10);
    double *x = bench_malloc(sizeof(double) * n);
    bench_fill(x, n, 2, 0.05, 12);
    double *exact = bench_malloc(sizeof(double) * n), *approx = bench_malloc(sizeof(double) * n);
#pragma acc data copyin(a[0:n], x[0:n]) copyout(exact[0:n], approx[0:n])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
            cdfs(n, a, x, exact, approx);
        }
#pragma acc wait
        t[run] = bench_now() - start;
    }
    bench_report("gammacdf", t, bench_check(exact, n, 1) + bench_check(approx, n, 2));
    return 0;
}
