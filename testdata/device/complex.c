// Complex arithmetic, conversions and every complex function agree with the host.
#include <complex.h>

#include "check.h"

enum { N = 40, RESULTS = 36 };

// Each function in both precisions; the float forms go to the odd results.
#define BOTH(name) (*out++ = name(z), *out++ = name##f(f))

#pragma acc routine seq
static void compute(double complex z, double complex w, double complex *out) {
    float complex f = z, g = w;
    long double complex wide = z;
    BOTH(cabs), BOTH(carg), BOTH(conj), BOTH(cexp), BOTH(clog), BOTH(csqrt), BOTH(csin);
    BOTH(ccos), BOTH(ctan), BOTH(csinh), BOTH(ccosh), BOTH(ctanh), BOTH(creal), BOTH(cimag);
    *out++ = cpow(z, w), *out++ = cpowf(f, g);
    *out++ = z * w - z / w + 2, *out++ = f * g - f / g + 2;
    *out++ = -wide * wide / (w + I), *out++ = (float complex)wide;
    *out++ = (z == w) + 2 * (z != f) + 4 * !z, *out++ = (float)z;
}

int main(void) {
    double complex z[N], found[N][RESULTS], wanted[RESULTS], sum = 0;
    for (int i = 0; i < N; i++) z[i] = (i % 7 - 2.9) + (i / 7 - 2.3) * I;

#pragma acc parallel loop copyin(z) copyout(found) reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        compute(z[i], z[N - 1 - i], found[i]);
        sum += i - 2 * i * I;
    }

    for (int i = 0; i < N; i++) {
        compute(z[i], z[N - 1 - i], wanted);
        for (int k = 0; k < RESULTS; k++)
            CHECK(cabs(found[i][k] - wanted[k]) <= (k % 2 ? 2e-5 : 1e-13) * (1 + cabs(wanted[k])));
    }
    CHECK(sum == 780 - 1560 * I);
    return 0;
}
