// Atomic updates of real, complex and pointer types, and of a thread's own variable.
#include <complex.h>

#include "check.h"

#define CHECK_TYPE(T, step)                                                                        \
    {                                                                                              \
        T cell[3] = {0, 1, 3}, last = 0;                                                           \
        _Pragma("acc parallel loop copy(cell)")                                                    \
        for (int i = 0; i < 1000; i++) {                                                           \
            _Pragma("acc atomic update") cell[0] += step;                                          \
            _Pragma("acc atomic update") cell[1] *= (T)(i % 100 ? 1 : 2);                          \
            _Pragma("acc atomic update") cell[2] = 10 - cell[2];                                   \
        }                                                                                          \
        CHECK(cell[0] == 1000 * (T)(step) && cell[1] == 1024 && cell[2] == 3);                     \
        _Pragma("acc serial copyin(cell) copy(last)")                                              \
        { _Pragma("acc atomic read") last = cell[1]; }                                             \
        CHECK(last == 1024);                                                                       \
    }

static void check_complex_across_words(void) {
    struct { double align; float before; float complex z; float after; } s = {0, 1, 0, 2};
#pragma acc parallel loop copy(s)
    for (int i = 0; i < 1000; i++) {
#pragma acc atomic update
        s.z += 1 + 2 * I;
    }
    CHECK(s.z == 1000 + 2000 * I && s.before == 1 && s.after == 2);
}

static void check_own_variable(void) {
    int out[64];
#pragma acc parallel loop copyout(out)
    for (int i = 0; i < 64; i++) {
        int own = i;
#pragma acc atomic update
        own += 2;
        out[i] = own;
    }
    for (int i = 0; i < 64; i++) CHECK(out[i] == i + 2);
}

static void check_pointer(void) {
    double *cursor[1], cells[64] = {0};
#pragma acc data create(cursor) copy(cells)
    {
#pragma acc serial
        cursor[0] = cells;
#pragma acc parallel loop
        for (int i = 0; i < 64; i++) {
            double *own;
#pragma acc atomic capture
            own = cursor[0]++;
            *own += 1;
        }
    }
    for (int i = 0; i < 64; i++) CHECK(cells[i] == 1);
}

int main(void) {
    CHECK_TYPE(float, 0.5f)
    // Subnormal, which a GPU's own instruction would flush to zero.
    CHECK_TYPE(float, 0x1p-145f)
    CHECK_TYPE(double, 0.25)
    CHECK_TYPE(long double, 1 + 0x1p-53L)
    CHECK_TYPE(float complex, 1 + 2 * I)
    CHECK_TYPE(double complex, 1 - 2 * I)
    CHECK_TYPE(long double complex, 3 + I)
    check_complex_across_words();
    check_own_variable();
    check_pointer();
    return 0;
}
