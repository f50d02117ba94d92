// minfo: Aligned x,weight are read 16 bytes at a time
#include "check.h"

enum { TARGETS = 17000, SOURCES = 23 };

static void check_sums(int n, const float *x, const float *weight)
{
    static float sums[TARGETS];
    #pragma acc parallel loop copyin(x[0:n], weight[0:n]) copyout(sums)
    for (int i = 0; i < TARGETS; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += weight[j] * (x[j] - i);
        sums[i] = sum;
    }
    for (int i = 0; i < TARGETS; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += weight[j] * (x[j] - i);
        CHECK(sums[i] == sum);
    }
}

int main(void)
{
    _Alignas(16) float x[SOURCES], weight[SOURCES];
    for (int j = 0; j < SOURCES; j++)
        x[j] = j * j, weight[j] = j % 4;
    check_sums(SOURCES, x, weight);
    check_sums(SOURCES - 1, x + 1, weight);
    return 0;
}
