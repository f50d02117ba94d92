// Sizes that only a break, a helper's tests, an end pointer or an `&` of comparisons give.
// no-minfo: is unknown
#include <stdlib.h>
#include "check.h"

static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static int clip(int v, int low, int high) { if (v < low) v = low; if (v > high) v = high; return v; }
static double padded(const double *x, int i, int n) { if (i < 0 || i >= n) return 0; return x[i]; }

static void run(double *y, const double *x, double *square, int n)
{
    double *end = y + n;
    #pragma acc kernels
    for (int i = 0; i < n; i++) y[i] = x[clamp(i + 2, 0, n - 1)] + x[clip(i - 2, 0, n - 1)];
    #pragma acc kernels
    for (int i = 0; i < n; i++) y[i] += padded(x, i - 1, n) + padded(x, i + 1, n);
    #pragma acc kernels
    for (double *p = y; p < end; p++) *p += 1;
    #pragma acc parallel loop
    for (double *p = y; p != end; p++) *p += 1;
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        if ((i > 0) & (i < n - 1)) y[i] += x[i - 1];
    #pragma acc kernels
    for (int j = 0; j < n; j++)
        for (int i = 0; i < 2 * n; i++) {
            if (i > j) break;
            square[j * n + i] = x[i];
        }
}

static void check(int n)
{
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y), *square = calloc(n * n, sizeof *square);
    for (int i = 0; i < n; i++) x[i] = i * i + 1;
    run(y, x, square, n);
    for (int i = 0; i < n; i++) {
        double ends = x[clamp(i + 2, 0, n - 1)] + x[clip(i - 2, 0, n - 1)];
        double inner = i > 0 && i < n - 1 ? x[i - 1] : 0;
        CHECK(y[i] == ends + padded(x, i - 1, n) + padded(x, i + 1, n) + 2 + inner);
        for (int j = 0; j < n; j++) CHECK(square[j * n + i] == (i > j ? 0 : x[i]));
    }
}

int main(void)
{
    check(1);
    check(2);
    check(12);
    return 0;
}
