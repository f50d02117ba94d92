// Loops and subscripts of less usual shapes get sections, and run in parallel.
// no-minfo: is unknown
// no-minfo: carried
// minfo: Loop not parallelized: its iterations cannot be counted before it starts
#include <stdlib.h>
#include "check.h"

typedef struct { double x; unsigned small : 3, wide : 12; } Item;

static void switches(int n, int *a, const int *b)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        switch (i % 4) {
        case 0:
        case 1:
            a[i] = 1;
            break;
        case 2:
            a[i] = 2;
            // fall through
        default:
            a[i] += 10;
        }
    for (int i = 0; i < n; i++)
        CHECK(a[i] == (i % 4 < 2 ? 1 : i % 4 == 2 ? 12 : 10));
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        switch (i) {
        case 0:
            a[i] = -1;
            break;
        default:
            a[i] = b[i - 1];
        }
    CHECK(a[0] == -1 && a[n - 1] == n - 2);
}

static void clamps(int n, int *a, const int *b)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        a[i] = b[i == 0 ? n - 1 : i - 1] + b[(i + 1) % n] + b[i + 1 < n ? i + 1 : n - 1];
    CHECK(a[0] == n + 1 && a[n - 1] == 2 * n - 3);
}

static void headers(int n, int *a)
{
    int *p, left = n, below = -2;
    size_t k;
    #pragma acc kernels
    for (k = n; k-- > 0;)
        a[k] = k;
    CHECK(k == (size_t)-1 && a[n - 1] == n - 1);
    #pragma acc kernels
    {
        while (left--)
            a[left] += 1;
        while (below-- > 0)
            a[below] = 0;
    }
    CHECK(left == -1 && below == -3);
    #pragma acc kernels
    for (int j = 0; j < n; j += 8)
        for (int i = j; i < j + 8 && i < n; i++)
            a[i] += 100;
    #pragma acc parallel loop
    for (p = a; p < a + n; p++)
        *p += 1000;
    #pragma acc kernels
    for (p = a; p != a + n; p++)
        *p += 10000;
    for (int i = 0; i < n; i++)
        CHECK(a[i] == i + 11101);

    long ends = 0, stops = 0;
    #pragma acc kernels copy(a[0:n])
    {
        int *q;
        for (q = a + 1; q < a + n; q += 7)
            *q = 0;
        ends = q - a;
        for (q = a; q < a + n; q++)
            if (*q == 0)
                break;
        stops = q - a;
        while (left < a[0])
            left += a[2];
    }
    CHECK(ends == 1 + (n + 5) / 7 * 7 && stops == 1 && left == a[2] - 1);
}

static void bit_fields(int n, Item *items)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++) {
        items[i].small = i;
        items[i].wide = i + items[i].x;
    }
    for (int i = 0; i < n; i++)
        CHECK(items[i].small == i % 8 && items[i].wide == i);
}

int main(void)
{
    int n = 101, *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
    for (int i = 0; i < n; i++)
        b[i] = i;
    switches(n, a, b);
    clamps(n, a, b);
    headers(n, a);
    bit_fields(n, calloc(n, sizeof(Item)));
    return 0;
}
