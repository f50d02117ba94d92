/* Fortran's power of integers, for the device and for the CPU. */
#pragma once

ACCC_POWER_LINKAGE long accc___integer_power(long base, long exponent)
{
    if (exponent < 0 && base != 1 && base != -1) return 0;
    unsigned long power = 1, square = base;
    for (unsigned long bits = exponent < 0 ? exponent & 1 : exponent; bits; bits >>= 1) {
        if (bits & 1) power *= square;
        square *= square;
    }
    return power;
}
