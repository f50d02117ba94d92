// Every real function of the C library agrees with the host.
#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>

#include "check.h"

enum { N = 16, ROOM = 100 };

// Each function in both precisions; the float forms go to the odd results.
#define BOTH(name, ...) (out[n++] = name(__VA_ARGS__), out[n++] = name##f(__VA_ARGS__))
#define SAME(value) (out[n++] = (value), out[n++] = 0)

#pragma acc routine seq
static int compute(double x, double y, int k, double *out) {
    int n = 0, whole;
    BOTH(acos, x), BOTH(acosh, y), BOTH(asin, x), BOTH(asinh, x), BOTH(atan, x), BOTH(atanh, x);
    BOTH(cbrt, x), BOTH(ceil, y), BOTH(cos, y), BOTH(cosh, x), BOTH(erf, x), BOTH(erfc, x);
    BOTH(exp, x), BOTH(exp10, x), BOTH(exp2, x), BOTH(expm1, x), BOTH(fabs, x), BOTH(floor, x);
    BOTH(ilogb, y), BOTH(j0, y), BOTH(j1, y), BOTH(lgamma, y), BOTH(llrint, y), BOTH(llround, y);
    BOTH(log, y), BOTH(log10, y), BOTH(log1p, x), BOTH(log2, y), BOTH(logb, y), BOTH(lrint, y);
    BOTH(lround, y), BOTH(nearbyint, y), BOTH(rint, y), BOTH(round, y), BOTH(sin, y);
    BOTH(sinh, x), BOTH(sqrt, y), BOTH(tan, x), BOTH(tanh, x), BOTH(tgamma, y), BOTH(trunc, y);
    BOTH(y0, y), BOTH(y1, y), BOTH(atan2, x, y), BOTH(copysign, y, x), BOTH(fdim, y, x);
    BOTH(fmax, x, y), BOTH(fmin, x, y), BOTH(fmod, y, x), BOTH(hypot, x, y), BOTH(pow, y, x);
    BOTH(nextafter, x, y), BOTH(remainder, y, x), BOTH(fma, x, y, x), BOTH(jn, 2, y);
    BOTH(yn, 2, y), BOTH(ldexp, x, k), BOTH(scalbn, x, k), BOTH(scalbln, x, k);

    BOTH(frexp, y, &whole), SAME(whole);
    BOTH(remquo, y, x, &whole), SAME(whole % 8);
    double first, second;
    float first_float, second_float;
    out[n++] = modf(y, &first), out[n++] = modff(y, &first_float);
    out[n++] = first, out[n++] = first_float;
    sincos(y, &first, &second), sincosf(y, &first_float, &second_float);
    out[n++] = first, out[n++] = first_float, out[n++] = second, out[n++] = second_float;

    double odd = k % 3 == 0 ? x : k % 3 == 1 ? x * INFINITY : NAN;
    SAME(!isnan(odd)), SAME(!isinf(odd)), SAME(!isfinite(odd)), SAME(!signbit(x));
    SAME(abs(k - 8)), SAME(labs(k - 8000000000)), SAME(llabs(k - 8000000000));
    unsigned bits = (k + 1) * 24;
    unsigned long long wide = (unsigned long long)bits << 29;
    SAME(__builtin_popcount(bits)), SAME(__builtin_clz(bits)), SAME(__builtin_ctz(bits));
    SAME(__builtin_popcountll(wide)), SAME(__builtin_clzll(wide)), SAME(__builtin_ctzll(wide));
    return n;
}

int main(void) {
    static double found[N][2 * ROOM], wanted[2 * ROOM];
#pragma acc parallel loop copy(found)
    for (int i = 0; i < N; i++) compute((i - 7.5) / 8, 1.25 + i / 4.0, i, found[i]);

    for (int i = 0; i < N; i++) {
        int count = compute((i - 7.5) / 8, 1.25 + i / 4.0, i, wanted);
        for (int k = 0; k < count; k++)
            CHECK(fabs(found[i][k] - wanted[k]) <= (k % 2 ? 1e-5 : 1e-11) * (1 + fabs(wanted[k])));
    }
    return 0;
}
