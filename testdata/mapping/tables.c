// A team copies the small tables that it reads many times into shared memory.
// minfo: CUDA shared memory used for d,u, which each gang reads many times
// no-minfo: rare, which each gang
// targets: device
#include "check.h"

enum { N = 12, ELEMENTS = 37 };

#define APPLY                                                                                      \
    double sum = 0;                                                                                \
    for (int l = 0; l < N; l++) {                                                                  \
        sum += d[i + 1][l] * u[e][j][l] + d[l + 1][j] * u[e][l][i] + d[1][0];                      \
        if (l < 2)                                                                                 \
            sum += rare[i][l];                                                                     \
    }

// Only the rows of `d` and the columns of `rare` that it reads are on the device.
static void apply(double (*d)[N], double (*u)[N][N], double (*rare)[2], double (*w)[N][N], int count)
{
    #pragma acc parallel loop gang copyin(d[1:N], u[0:count], rare[0:N]) copy(w[0:count])
    for (int e = 0; e < count; e++) {
        double work[N][N];
        #pragma acc loop vector collapse(2)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++) {
                APPLY
                work[j][i] = sum;
            }
        #pragma acc loop vector collapse(2)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                w[e][j][i] = work[i][j];
        #pragma acc loop vector collapse(2)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                work[j][i] = u[e][i][j];
        #pragma acc loop vector collapse(2)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                w[e][j][i] += work[j][i];
    }
}

int main(void)
{
    static double d[N + 1][N], u[ELEMENTS][N][N], rare[N][2], w[ELEMENTS][N][N], first[ELEMENTS][N][N];
    for (int k = 0; k < ELEMENTS * N * N; k++)
        ((double *)u)[k] = ((double *)d)[k % (N * N + N)] = ((double *)rare)[k % (2 * N)] = k * 5 % 13;
    apply(d, u, rare, w, ELEMENTS);
    for (int e = 0; e < ELEMENTS; e++)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++) {
                APPLY
                first[e][i][j] = sum;
                CHECK(w[e][i][j] == sum + u[e][j][i]);
            }
    // In place, the later loops read what the second has stored.
    apply(d, u, rare, u, ELEMENTS);
    for (int e = 0; e < ELEMENTS; e++)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                CHECK(u[e][j][i] == first[e][j][i] + first[e][i][j]);
    return 0;
}
