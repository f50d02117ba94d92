// Seeded random bits, and a report of the first mismatch.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "accc_device.cuh"

// No kernel runs here, so every address counts as the thread's own.
accc_emulator_port accc_rt_emulator = {.stack_bytes = ~0ul};

static unsigned long random_bits() {
    static unsigned short state[3] = {1, 2, 3};
    unsigned long high = jrand48(state);
    return high << 32 | (unsigned)jrand48(state);
}

static void expect(bool holds, const char *what, long double a, long double b) {
    if (holds) return;
    printf("%s differs for %La and %La\n", what, a, b);
    exit(1);
}
