/* Runs `compute`, which fills an array with numbers, as gcc compiles it and as accc does. */
#include "check.h"

#define RESULTS 256
#define PUT(value) (*out++ = (double)(value))

static void compute(double *out, int one);

int main(void)
{
    static double expected[RESULTS], actual[RESULTS];
    int one = 1, i;
    compute(expected, one);
#pragma acc serial copy(actual)
    compute(actual, one);
    for (i = 0; i < RESULTS; i++) {
        if (actual[i] != expected[i])
            fprintf(stderr, "result %d is %.17g, not %.17g\n", i, actual[i], expected[i]);
        CHECK(actual[i] == expected[i]);
    }
    return 0;
}
