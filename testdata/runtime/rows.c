// A table of pointers and its rows, wherever those lie, whole and in part.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

enum { N = 40, M = 30 };

static void add(double **a, double amount)
{
    #pragma acc parallel loop collapse(2) present(a[0:N][0:M])
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            a[i][j] += amount;
}

static void exercise(double **a)
{
    double *pointers[N];
    for (int i = 0; i < N; i++) {
        pointers[i] = a[i];
        for (int j = 0; j < M; j++)
            a[i][j] = i * M + j;
    }
    #pragma acc enter data copyin(a[0:N][0:M])
    for (int step = 0; step < 3; step++)
        add(a, 1);
    #pragma acc update self(a[2:1][3:4])
    CHECK(a[2][2] == 2 * M + 2 && a[2][3] == 2 * M + 6);

    /* Neither direction may touch the pointers. */
    #pragma acc update device(a[0:N])
    #pragma acc update self(a[0:N])
    #pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            a[i][j] += 1;

    acc_copyout(a[0], M * sizeof(double));
    CHECK(a[0][1] == 5 && acc_is_present(a[1], M * sizeof(double)));
    #pragma acc exit data copyout(a[0:N][0:M])
    for (int i = 0; i < N; i++) {
        CHECK(a[i] == pointers[i] && !acc_is_present(a[i], 1));
        for (int j = 0; j < M; j++)
            CHECK(a[i][j] == i * M + j + 4);
    }
    CHECK(!acc_is_present(a, 1));
}

int main(void)
{
    double **a = malloc(N * sizeof *a), *block = malloc(3 * N * M * sizeof *block);
    for (int i = 0; i < N; i++)
        a[i] = block + i * M;
    exercise(a);
    for (int i = 0; i < N; i++)
        a[i] = block + 3 * (i * 7 % N) * M;
    exercise(a);
    for (int i = 0; i < N; i++)
        a[i] = malloc(M * sizeof(double));
    exercise(a);
    return 0;
}
