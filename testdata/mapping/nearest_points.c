// A loop over coordinates does not keep the points that all threads read out of shared memory.
// minfo: CUDA shared memory used for model, which all threads read alike
#include "check.h"

enum { POINTS = 16390, MODEL = 70 };
static float p[3 * POINTS], model[3 * MODEL];
static int match[POINTS];

int main(void)
{
    for (int j = 0; j < 3 * MODEL; j++)
        model[j] = j * j;
    for (int k = 0; k < 3 * POINTS; k++)
        p[k] = model[k % (3 * MODEL)] + 1;
    #pragma acc parallel loop
    for (int i = 0; i < POINTS; i++) {
        float best = 1e30f;
        int nearest = -1, d;
        for (int j = 0; j < MODEL; j++) {
            float squares = 0;
            for (d = 0; d < 3; d++) {
                float difference = p[3 * i + d] - model[3 * j + d];
                squares += difference * difference;
            }
            if (squares < best)
                best = squares, nearest = d * j;
        }
        match[i] = nearest;
    }
    for (int i = 0; i < POINTS; i++)
        CHECK(match[i] == 3 * (i % MODEL));
    return 0;
}
