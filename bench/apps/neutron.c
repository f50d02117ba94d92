/* neutron: Monte Carlo transport through a slab: histories of uneven length, routines, a table search and a tally. */
#include <math.h>
#include <stdint.h>
#include "../bench.h"

#pragma acc routine seq
static double uniform(uint64_t *seed)
{
    *seed = *seed * 2806196910506780709ULL + 1;
    return ((*seed >> 12) + 0.5) * 0x1p-52;
}

#pragma acc routine seq
static double cross_section(int n, const double *grid, const double *sigma, double e)
{
    int lo = 0, hi = n - 1;
    while (hi - lo > 1) {
        int mid = (lo + hi) / 2;
        if (grid[mid] > e)
            hi = mid;
        else
            lo = mid;
    }
    return sigma[lo] + (e - grid[lo]) / (grid[hi] - grid[lo]) * (sigma[hi] - sigma[lo]);
}

long transport(int histories, int batch, int n, int bins, double width, const double *grid, const double *sigma, double *tally)
{
    long leaked = 0;
    #pragma acc parallel loop reduction(+:leaked) present(grid, sigma, tally)
    for (int h = 0; h < histories; h++) {
        uint64_t seed = ((uint64_t)batch * histories + h + 1) * 0x9E3779B97F4A7C15ULL;
        seed ^= seed >> 29;
        double x = 0.5 * width, e = uniform(&seed);
        while (1) {
            double mu = 2.0 * uniform(&seed) - 1.0;
            x -= mu * log(uniform(&seed)) / cross_section(n, grid, sigma, e);
            if (x <= 0.0 || x >= width) {
                leaked++;
                break;
            }
            if (uniform(&seed) < 0.08) {
                #pragma acc atomic update
                tally[(int)(x / width * bins)] += e;
                break;
            }
            e *= 0.8 + 0.2 * uniform(&seed);
        }
    }
    return leaked;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), histories = small ? 1009 : 2000003, steps = small ? 1 : 6, n = 4001, bins = 200;
    double *grid = bench_malloc(n * sizeof(double)), *sigma = bench_malloc(n * sizeof(double));
    double *tally = calloc(bins, sizeof(double)), t[BENCH_RUNS];
    for (int i = 0; i < n; i++)
        grid[i] = (double)(i * i) / ((n - 1) * (n - 1));
    bench_fill(sigma, n, 1, 0.5, 2.0);
    long leaked = 0;

    #pragma acc data copyin(grid[0:n], sigma[0:n]) copy(tally[0:bins])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++)
            leaked += transport(histories, run * steps + s, n, bins, 8.0, grid, sigma, tally);
        t[run] = bench_now() - start;
    }

    bench_report("neutron", t, bench_check(tally, bins, 1) + leaked);
    return 0;
}
