// Long double keeps all 64 bits on the device, and rounds as the host does.
#include <math.h>

#include "check.h"

enum { N = 200, RESULTS = 12 };

#pragma acc routine seq
static void compute(long double a, long double b, long double *out) {
    out[0] = a + b;
    out[1] = a - b;
    out[2] = a * b;
    out[3] = a / b;
    out[4] = sqrtl(fabsl(a));
    out[5] = fmaxl(a, b) - fminl(a, -b);
    out[6] = copysignl(0.1L, b);
    out[7] = (float)a + (double)b;
    out[8] = (long)(a * 1e15L) + (unsigned char)fabsl(b);
    out[9] = (a < b) + 2 * (a >= 1) + 4 * !a + 8 * (a && b);
    out[10] = a ? 18446744073709551615ul : 1e4000L;
    a += 2;
    a++;
    out[11] = a;
}

int main(void) {
    long double a[N], b[N], found[N][RESULTS], wanted[RESULTS], sum = 0, largest = -1;
    for (int i = 0; i < N; i++) a[i] = (i - 50) / 7.0L, b[i] = (i % 2 ? 3 : -3) / (i + 1.0L);

#pragma acc parallel loop copyin(a, b) copyout(found) reduction(+ : sum) reduction(max : largest)
    for (int i = 0; i < N; i++) {
        compute(a[i], b[i], found[i]);
        sum += 1 + 0x1p-55L;
        largest = fmaxl(largest, a[i]);
    }

    for (int i = 0; i < N; i++) {
        compute(a[i], b[i], wanted);
        for (int k = 0; k < RESULTS; k++) CHECK(found[i][k] == wanted[k]);
    }
    CHECK(sum == N * (1 + 0x1p-55L) && largest == a[N - 1]);
    return 0;
}
