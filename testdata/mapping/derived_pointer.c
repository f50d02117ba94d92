// A plain pointer made from a `restrict` one reaches the same elements.
#include "check.h"

static void twice(int n, int *restrict base)
{
    int *same = base;
    #pragma acc data copy(base[0:n])
    #pragma acc parallel loop present(base[0:n], same[0:n])
    for (int i = 0; i < n; i++) {
        base[i] += 1;
        same[i] *= 2;
        base[i] += 3;
    }
}

int main(void)
{
    static int values[20000];
    twice(20000, values);
    for (int i = 0; i < 20000; i++)
        CHECK(values[i] == 5);
    return 0;
}
