/* ljforce: Lennard-Jones forces and energy from a neighbour list with a row for each atom (as miniMD). */
#include "../bench.h"
#include "ljlist.h"

double forces(int n, int maxneigh, double cutsq, const double *restrict x, const int *restrict count,
              const int *restrict list, double *restrict f)
{
    double energy = 0.0;
    #pragma acc parallel loop reduction(+:energy) present(x, count, list, f)
    for (int i = 0; i < n; i++) {
        const int *neighs = &list[i * maxneigh];
        double xi = x[3 * i], yi = x[3 * i + 1], zi = x[3 * i + 2], fx = 0, fy = 0, fz = 0;
        #pragma acc loop reduction(+:fx, fy, fz, energy)
        for (int k = 0; k < count[i]; k++) {
            int j = neighs[k];
            double dx = xi - x[3 * j], dy = yi - x[3 * j + 1], dz = zi - x[3 * j + 2];
            double rsq = dx * dx + dy * dy + dz * dz;
            if (rsq < cutsq) {
                double sr2 = 1.0 / rsq, sr6 = sr2 * sr2 * sr2, force = 48.0 * sr6 * (sr6 - 0.5) * sr2;
                fx += dx * force;
                fy += dy * force;
                fz += dz * force;
                energy += 2.0 * sr6 * (sr6 - 1.0);
            }
        }
        f[3 * i] = fx;
        f[3 * i + 1] = fy;
        f[3 * i + 2] = fz;
    }
    return energy;
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), m = small ? 7 : 85, steps = small ? 1 : 40, n = m * m * m;
    double *x = bench_malloc(3 * n * sizeof(double)), *f = bench_malloc(3 * n * sizeof(double));
    int *count = bench_malloc(n * sizeof(int)), *list = bench_malloc(sizeof(int) * n * MAXNEIGH);
    lattice(m, x, count, list);
    double t[BENCH_RUNS], energy = 0;

    #pragma acc data copyin(x[0:3*n], count[0:n], list[0:n*MAXNEIGH]) copyout(f[0:3*n])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++)
            energy = forces(n, MAXNEIGH, 6.25, x, count, list, f);
        t[run] = bench_now() - start;
    }

    bench_report("ljforce", t, bench_check(f, 3 * n, 1) + 0.01 * energy);
    return 0;
}
