/* A variable length is what it was when the array was declared. */
#include "check.h"

static void whole(int n, int m, double a[n][m])
{
#pragma acc parallel loop collapse(2) copy(a)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i][j] += 100;
}

int main(void)
{
    int n = 5, m = 3;
    typedef double row[m];
    double a[n][m], cube[2][n][m];
    row *b = malloc(n * sizeof(row));

    m = 1000;
#pragma acc parallel loop copyout(a, b[0:n], cube)
    for (int i = 0; i < n; i++) {
        row scratch;
        double prefix[n + 1];
        prefix[n] = i;
        for (int j = 0; j < (int)(sizeof(row) / sizeof(double)); j++) {
            scratch[j] = 10 * prefix[n] + j;
            a[i][j] = b[i][j] = cube[0][i][j] = scratch[j];
            cube[1][i][j] = sizeof a;
        }
    }
    whole(n, 3, a);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 3; j++)
            CHECK(a[i][j] == 100 + 10 * i + j && b[i][j] == 10 * i + j && cube[0][i][j] == b[i][j] && cube[1][i][j] == 120);
    return 0;
}
