/* halo: five fields; the x faces are packed, exchanged on the host (as MPI would) and unpacked while the interior runs. */
#include "../bench.h"

#define AT(i, j, k, f) ((((f) * m + (k)) * m + (j)) * m + (i))

/* The columns first, first + stride, ... up to last. */
static void diffuse(int n, int nf, int first, int last, int stride, const double *u, double *v, int queue)
{
    int m = n + 2;
    #pragma acc parallel loop collapse(4) present(u, v) async(queue)
    for (int f = 0; f < nf; f++)
        for (int k = 1; k <= n; k++)
            for (int j = 1; j <= n; j++)
                for (int i = first; i <= last; i += stride)
                    v[AT(i, j, k, f)] = 0.94 * u[AT(i, j, k, f)] +
                        0.01 * (u[AT(i - 1, j, k, f)] + u[AT(i + 1, j, k, f)] + u[AT(i, j - 1, k, f)] +
                                u[AT(i, j + 1, k, f)] + u[AT(i, j, k - 1, f)] + u[AT(i, j, k + 1, f)]);
}

void step(int n, int nf, double *u, double *v, double *send, double *recv)
{
    int m = n + 2, face = nf * n * n;
    for (int side = 0; side < 2; side++) {
        int i = side ? n : 1;
        #pragma acc parallel loop collapse(3) present(u, send) async(1 + side)
        for (int f = 0; f < nf; f++)
            for (int k = 0; k < n; k++)
                for (int j = 0; j < n; j++)
                    send[side * face + (f * n + k) * n + j] = u[AT(i, j + 1, k + 1, f)];
        #pragma acc update self(send[side*face:face]) async(1 + side)
    }
    diffuse(n, nf, 2, n - 1, 1, u, v, 3);
    for (int side = 0; side < 2; side++) {
        int i = side ? 0 : n + 1;
        #pragma acc wait(1 + side)
        memcpy(recv + side * face, send + side * face, face * sizeof(double));
        #pragma acc update device(recv[side*face:face]) async(1 + side)
        #pragma acc parallel loop collapse(3) present(u, recv) async(1 + side)
        for (int f = 0; f < nf; f++)
            for (int k = 0; k < n; k++)
                for (int j = 0; j < n; j++)
                    u[AT(i, j + 1, k + 1, f)] = recv[side * face + (f * n + k) * n + j];
    }
    #pragma acc wait(2) async(1)
    diffuse(n, nf, 1, n, n - 1, u, v, 1);
    #pragma acc wait
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), n = small ? 9 : 144, nf = 5, steps = small ? 2 : 30;
    int size = nf * (n + 2) * (n + 2) * (n + 2), both = 2 * nf * n * n;
    double *u = bench_malloc(size * sizeof(double)), *v = bench_malloc(size * sizeof(double));
    double *send = bench_malloc(both * sizeof(double)), *recv = bench_malloc(both * sizeof(double)), t[BENCH_RUNS];
    bench_fill(u, size, 1, -1.0, 1.0);
    memcpy(v, u, size * sizeof(double));

    #pragma acc data copy(u[0:size]) copyin(v[0:size]) create(send[0:both], recv[0:both])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s += 2) {
            step(n, nf, u, v, send, recv);
            step(n, nf, v, u, send, recv);
        }
        t[run] = bench_now() - start;
    }

    bench_report("halo", t, bench_check(u, size, 1));
    return 0;
}
