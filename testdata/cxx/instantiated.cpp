// Device code calls the instances of `routine` templates that another file makes.
// with: instantiated.part.cpp
#include "instantiated.h"

#include "check.h"

int main()
{
    const Gas<double> gas{2};
    double sums[4];
    int rows[4][8];
    #pragma acc parallel loop gang copyout(sums, rows)
    for (int i = 0; i < 4; i++) {
        sums[i] = square(1. * i) + square(2.f) + square(3L) + gas.pressure(i) + gas(i) + halve(1.);
        fill(rows[i], 8, negate(i));
    }
    CHECK(sums[3] == 9 + 4 + 10 + 6 + 36 + .5);
    CHECK(rows[3][7] == -3);
}
