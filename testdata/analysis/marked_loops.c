// A directive is trusted, unless it is a bare `loop` over a dependence that certainly exists.
// minfo: Loop carried dependence of means prevents parallelization
// minfo: Loop carried scalar dependence for running
// minfo: Loop not parallelized: a jump leaves it early
// minfo: Generating implicit reduction(+:total)
// no-minfo: dependence of scattered
// no-minfo: dependence of flag
#include <math.h>
#include "check.h"

enum { N = 300, M = 40 };
static int data[N][M], means[M], sums[N], scattered[N], order[N], flag[1];
static double fractions[N];

int main(void)
{
    int running = 0, total = 0, found = 0, spare = 0;
    double whole;
    for (int i = 0; i < N; i++) {
        order[i] = N - 1 - i;
        for (int j = 0; j < M; j++)
            data[i][j] = j;
    }
    #pragma acc parallel loop
    for (int i = 0; i < N; i++) // warning: runs sequentially: loop carried dependence of means
        #pragma acc loop
        for (int j = 0; j < M; j++)
            means[j] += data[i][j];
    #pragma acc parallel loop
    for (int i = 0; i < N; i++) { // warning: runs sequentially: loop carried scalar dependence for running
        running = running + order[i] % 2;
        sums[i] = running;
    }
    #pragma acc parallel loop copy(found)
    for (int i = 0; i < N; i++) {
        if (i % 2)
            spare = i;
        scattered[order[i]] = i % 2 ? spare : 0;
        fractions[i] = modf(i + 0.5, &whole);
        fractions[i] += whole;
        total += i;
        flag[0] = 1;
        if (i == 7)
            found = 1;
    }
    CHECK(means[M - 1] == N * (M - 1) && sums[N - 1] == N / 2);
    CHECK(total == N * (N - 1) / 2 && flag[0] && found);
    for (int i = 0; i < N; i++)
        CHECK(scattered[order[i]] == (i % 2 ? i : 0) && fractions[i] == i + 0.5);

    #pragma acc kernels loop independent
    for (int i = 0; i < N; i++) { // warning: runs sequentially: a jump leaves it early
        if (order[i] < 100)
            break;
        sums[i] = -1;
    }
    CHECK(sums[199] == -1 && sums[200] != -1);
    return 0;
}
