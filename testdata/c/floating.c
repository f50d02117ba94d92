/* The macros of <math.h>, <complex.h> and <tgmath.h>. */
// flags: -O2 -D_FORTIFY_SOURCE=2 -D_GNU_SOURCE
#include "both.h"
#include <assert.h>
#include <float.h>
#include <string.h>
#include <tgmath.h>

static void compute(double *out, int one)
{
    double values[] = {0, -0.0, one, -INFINITY, HUGE_VAL, NAN, DBL_MIN / 4}, whole;
    double complex z = CMPLX(3, 4 * one);
    float complex w = 2 - I;
    int exponent;

    for (int i = 0; i < 7; i++) {
        double x = values[i];
        PUT(!!isnan(x)); PUT(isinf(x)); PUT(!!isfinite(x)); PUT(!!signbit(x)); PUT(!!isnormal(x)); PUT(fpclassify(x));
        PUT(isgreater(x, 0.5)); PUT(isunordered(x, 1.0)); PUT(islessgreater(x, 1.0));
    }
    PUT(sqrt(16 * one)); PUT(sizeof sqrt(1.0f)); PUT(sizeof sqrt(1)); PUT(sizeof pow(1.0f, 2.0)); PUT(sizeof exp(w));
    PUT(fmax(one, 2.5f)); PUT(fabs(-2.5f * one)); PUT(lround(2.5 * one)); PUT(ldexp(1.5f, one)); PUT(M_PI);
    PUT(frexp(24.0 * one, &exponent)); PUT(exponent); PUT(modf(2.75 * one, &whole)); PUT(whole);
    PUT(round(fabs(z))); PUT(creal(z * w)); PUT(cimag(conj(z))); PUT(cimag(~w)); PUT(z == 3); PUT(!z); PUT(cimag(one));
    __real__ z = 7; __imag__ z += 1; z *= 2; z++;
    PUT(creal(z)); PUT(cimag(z)); PUT((double)z);
    PUT(__builtin_fabsf(-one)); PUT(__builtin_popcountl(7L << 40)); PUT(abs(-one));
    memcpy(&whole, &values[2], sizeof whole); PUT(whole);
    assert(one == 1 && "never fails");
}
