// The greatest or least value, kept in memory, is a reduction.
// minfo: reduction(max:
// minfo: reduction(min:
// no-minfo: carried dependence
#include "check.h"

enum { N = 1000 };

static void extremes(const double *c, double *most, double *least, int n)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++) {
        if (c[i] > *most) *most = c[i];
        *least = c[i] < *least ? c[i] : *least;
    }
}

int main(void)
{
    double c[N], most = 5, least = 5;
    for (int i = 0; i < N; i++) c[i] = i * 7 % N;
    extremes(c, &most, &least, N);
    CHECK(most == N - 1 && least == 0);
    most = 2 * N;
    extremes(c, &most, &least, N);
    CHECK(most == 2 * N);
    return 0;
}
