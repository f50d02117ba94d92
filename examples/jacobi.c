/* Heat flow in a square plate with one hot edge, solved by Jacobi iteration.

       accc -acc -O2 -Minfo=accel jacobi.c -o jacobi && ./jacobi */
#include <math.h>
#include <stdio.h>

#define N 33
#define TOLERANCE 1e-5

static double plate[N][N], next[N][N];

int main(void)
{
    double change = 1.0;
    int sweeps = 0;

    for (int j = 0; j < N; j++)
        plate[0][j] = 100.0;

    /* The arrays stay on the device for all the sweeps. Only `change` comes back each time. */
    #pragma acc data copy(plate) create(next)
    while (change > TOLERANCE) {
        change = 0.0;

        #pragma acc parallel loop collapse(2) reduction(max:change)
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++) {
                next[i][j] = 0.25 * (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]);
                change = fmax(change, fabs(next[i][j] - plate[i][j]));
            }

        /* Here the compiler finds the parallel loops itself. */
        #pragma acc kernels
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                plate[i][j] = next[i][j];

        sweeps++;
    }

    /* By symmetry, the centre settles at a quarter of the hot edge's temperature. */
    double centre = plate[N / 2][N / 2];
    printf("after %d sweeps the centre is at %.2f degrees\n", sweeps, centre);
    return fabs(centre - 25.0) < 0.1 ? 0 : 1;
}
