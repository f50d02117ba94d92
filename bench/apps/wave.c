/* wave: the 25-point acoustic wave stencil of seismic imaging, in float, with a loop over the radius and swapped pointers. */
#include "../bench.h"

#define R 4
#define AT(i, j, k) (((size_t)(k) * ny + (j)) * nx + (i))

void step(int nx, int ny, int nz, const float *restrict coef, const float *restrict vel, const float *restrict u,
          float *restrict v)
{
    #pragma acc parallel loop collapse(3) present(coef, vel, u, v)
    for (int k = R; k < nz - R; k++)
        for (int j = R; j < ny - R; j++)
            for (int i = R; i < nx - R; i++) {
                float lap = 3.0f * coef[0] * u[AT(i, j, k)];
                #pragma acc loop seq
                for (int r = 1; r <= R; r++)
                    lap += coef[r] * (u[AT(i + r, j, k)] + u[AT(i - r, j, k)] + u[AT(i, j + r, k)] +
                                      u[AT(i, j - r, k)] + u[AT(i, j, k + r)] + u[AT(i, j, k - r)]);
                v[AT(i, j, k)] = 2.0f * u[AT(i, j, k)] - v[AT(i, j, k)] + vel[AT(i, j, k)] * lap;
            }
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv);
    int nx = small ? 29 : 408, ny = small ? 19 : 328, nz = small ? 17 : 264, steps = small ? 2 : 24, n = nx * ny * nz;
    float coef[R + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};
    float *vel = bench_malloc(n * sizeof(float)), *u = bench_malloc(n * sizeof(float)), *v = bench_malloc(n * sizeof(float));
    bench_fill_float(vel, n, 1, 0.05, 0.1);
    bench_fill_float(u, n, 2, -1.0, 1.0);
    memcpy(v, u, n * sizeof(float));
    double t[BENCH_RUNS];

    #pragma acc enter data copyin(coef, vel[0:n], u[0:n], v[0:n])
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = bench_now();
        for (int s = 0; s < steps; s++) {
            step(nx, ny, nz, coef, vel, u, v);
            float *old = u;
            u = v;
            v = old;
        }
        #pragma acc wait
        t[run] = bench_now() - start;
    }
    #pragma acc exit data copyout(u[0:n]) delete(coef, vel[0:n], v[0:n])

    bench_report("wave", t, bench_check_float(u, n, 1));
    return 0;
}
