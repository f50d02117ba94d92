// A function may read a loop's index through a pointer to `const`.
#include "check.h"

enum { N = 100 };

static int value_of(const int *p) { return *p; }
static int sum_to(const int *p) { int s = 0; for (int k = 0; k <= *p; k++) s += k; return s; }

int main(void)
{
    int c[N];
    #pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        c[i] = value_of(&i) + sum_to(&i);
        #pragma acc loop seq
        for (int q = 0; q < 3; q++) c[i] += sum_to(&q) + 1;
    }
    for (int i = 0; i < N; i++) CHECK(c[i] == i + i * (i + 1) / 2 + 7);
    return 0;
}
