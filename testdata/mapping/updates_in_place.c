// A thread loads the elements that it updates for all its layers, before it stores any.
// minfo: Arrays that are updated in place are loaded for four iterations at a time
// targets: device
#include <stdlib.h>

#include "check.h"

static void update(int m, int n, double *a, float *b, int *c, const double *w)
{
    #pragma acc parallel loop collapse(2) present(a, b, c, w)
    for (int j = 1; j < m; j++)
        for (int i = 0; i < n - 1; i++) {
            int row = j * n, at = row + i;
            a[at] = 2 * a[at] + w[at - n];
            if (a[at] > 12)
                a[at] = 12;
            b[j * n + i] += a[at];
            // Its subscript changes, and only some iterations store.
            int other = at;
            if (i % 2 == 0) {
                other = at + 1;
                c[other] += 1;
            }
        }
}

static void check_sizes(int m, int n, int is_aliased)
{
    long size = (long)m * n;
    double *a = malloc(2 * size * sizeof *a), *w = is_aliased ? a + size : malloc(size * sizeof *w);
    float *b = malloc(size * sizeof *b);
    int *c = calloc(size, sizeof *c);
    for (long k = 0; k < size; k++)
        a[k] = k % 7, w[k] = k % 5, b[k] = k % 3;
    #pragma acc data copy(a[0:2 * size], b[0:size], c[0:size]) copyin(w[0:size])
    update(m, n, a, b, c, w);
    for (long k = 0; k < size; k++) {
        int is_inside = k >= n && k % n < n - 1;
        double sum = 2 * (k % 7) + (k - n) % 5, wanted = !is_inside ? k % 7 : sum > 12 ? 12 : sum;
        CHECK(a[k] == wanted && b[k] == k % 3 + is_inside * wanted);
        CHECK(c[k] == (k >= n && k % n % 2));
    }
}

int main(void)
{
    check_sizes(5, 7, 0);
    check_sizes(1102, 1031, 0);
    check_sizes(1102, 1031, 1);
    return 0;
}
