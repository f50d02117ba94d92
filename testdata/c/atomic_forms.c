/* Each form of `atomic` means the same in a region and in host code. */
#include "check.h"

#define ATOMIC(clause) _Pragma(#clause)

#pragma acc routine seq
static void forms(int *x, double *d, int *v)
{
    int k = 0;
    ATOMIC(acc atomic write) x[0] = 5.9;
    ATOMIC(acc atomic read) v[0] = x[0];
    ATOMIC(acc atomic) x[k++]++;
    ATOMIC(acc atomic update) *x = 20 - *x;
    ATOMIC(acc atomic update) x[0] = x[0] * 2 + k;
    ATOMIC(acc atomic capture) v[1] = x[0]--;
    ATOMIC(acc atomic capture) v[2] = ++x[0];
    ATOMIC(acc atomic capture) v[3] = x[0] <<= k;
    ATOMIC(acc atomic capture) v[4] = x[0] = x[0] / 4;
    ATOMIC(acc atomic capture) { v[5] = x[0]; x[0] *= 1.5; }
    ATOMIC(acc atomic capture) { x[0] ^= 3; v[6] = x[0]; }
    ATOMIC(acc atomic capture) { v[7] = x[0]; x[0] = 2; }
    if (k)
        ATOMIC(acc atomic) (*d) /= x[0];
    else
        *d = 0;
}

int main(void)
{
    const int expected[8] = {5, 29, 29, 58, 14, 14, 22, 22};
    for (int on_device = 0; on_device < 2; on_device++) {
        int x[1], v[8];
        double d[1] = {3};
        if (on_device) {
#pragma acc serial copyout(x, v) copy(d)
            forms(x, d, v);
        } else
            forms(x, d, v);
        CHECK(x[0] == 2 && d[0] == 1.5);
        for (int i = 0; i < 8; i++) CHECK(v[i] == expected[i]);
    }
    return 0;
}
