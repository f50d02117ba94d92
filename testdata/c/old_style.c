/* C89: old-style definitions, implicit int, register variables and undeclared functions. */
// flags: -std=gnu89 -w
#include "check.h"

static twice(x) { return 2 * x; }

static double scaled(factor, values, n)
    double *values;
    float factor;
    char n;
{
    return factor * values[n];
}

fill(a, n)
    register double a[];
    register n;
{
    register int i;
    register offset = 3;
#pragma acc parallel loop copy(a[0:n])
    for (i = 0; i < n; i++)
        a[i] = scaled(0.5, a, i) + twice(i) + later(offset) + sqrt(4.0);
    return 0;
}

later(x) { return x + 1; }

main()
{
    double a[8];
    int i;
    for (i = 0; i < 8; i++) a[i] = 10;
    fill(a, 8);
    for (i = 0; i < 8; i++) CHECK(a[i] == 11 + 2 * i);
    return 0;
}
