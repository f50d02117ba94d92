/* Teams are sized by what their rows do: a red-black sweep updates in place, and a force loop gathers. */
#include "check.h"

#define N 70
#define WIDTH 11

int main(void)
{
    static int u[N][N], expected[N][N], list[N][WIDTH], count[N], x[3 * N], force[N];
    int n = N;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) u[j][i] = expected[j][i] = (i * j) % 7;
    for (int colour = 0; colour < 2; colour++) {
#pragma acc parallel loop gang copy(u)
        for (int j = 1; j < n - 1; j++)
#pragma acc loop vector
            for (int i = 1 + (j + colour) % 2; i < n - 1; i += 2) u[j][i] = u[j][i - 1] + u[j][i + 1] - u[j - 1][i];
        for (int j = 1; j < n - 1; j++)
            for (int i = 1 + (j + colour) % 2; i < n - 1; i += 2)
                expected[j][i] = expected[j][i - 1] + expected[j][i + 1] - expected[j - 1][i];
    }
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) CHECK(u[j][i] == expected[j][i]);

    for (int i = 0; i < N; i++) {
        count[i] = i % (WIDTH + 1), x[3 * i] = i, x[3 * i + 1] = 2 * i, x[3 * i + 2] = 1;
        for (int k = 0; k < WIDTH; k++) list[i][k] = k;
    }
#pragma acc parallel loop copyin(list, count, x) copyout(force)
    for (int i = 0; i < n; i++) {
        int sum = 0;
#pragma acc loop vector reduction(+:sum)
        for (int k = 0; k < count[i]; k++) {
            int j = list[i][k];
            sum += x[3 * j] + x[3 * j + 1] + x[3 * j + 2];
        }
        force[i] = sum;
    }
    for (int i = 0; i < N; i++) CHECK(force[i] == 3 * count[i] * (count[i] - 1) / 2 + count[i]);
    return 0;
}
