// minfo: CUDA shared memory used for atomic additions to counts,weights
#include "check.h"

enum { SAMPLES = 30000, BINS = 6000 };

int main(void)
{
    static int samples[SAMPLES], table[BINS], expected[BINS], order[SAMPLES];
    static double weights[BINS];
    // The pointer stands inside its array, so some bins lie before it and some far after.
    int *counts = table + 10, next[1] = {0};
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = i % 3 ? i % 17 : i % BINS;
        expected[samples[i]]++;
    }
    table[12] = 1000;
    #pragma acc parallel loop copyin(samples) copy(counts[-10:BINS], weights)
    for (int i = 0; i < SAMPLES; i++) {
        #pragma acc atomic
        counts[samples[i] - 10]++;
        #pragma acc atomic
        weights[samples[i]] += 0.5;
    }
    for (int bin = 0; bin < BINS; bin++)
        CHECK(table[bin] == expected[bin] + (bin == 12 ? 1000 : 0) && weights[bin] == 0.5 * expected[bin]);

    // A captured value has to come from the one counter that every block shares.
    #pragma acc parallel loop copy(next, order)
    for (int i = 0; i < SAMPLES; i++) {
        int slot;
        #pragma acc atomic capture
        slot = next[0]++;
        order[slot]++;
    }
    for (int i = 0; i < SAMPLES; i++)
        CHECK(order[i] == 1);
    return 0;
}
