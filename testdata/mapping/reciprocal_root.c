// -fast may use the GPU's reciprocal square root, which is within 2 ulp.
// flags: -fast
#include "check.h"
#include <float.h>
#include <math.h>

int main(void)
{
    float narrow[100];
    double wide[100];
    #pragma acc parallel loop copyout(narrow, wide)
    for (int i = 0; i < 100; i++) {
        narrow[i] = 1.0f / sqrtf(0.37f * i);
        wide[i] = 1 / sqrt(0.37 * i);
    }
    CHECK(isinf(narrow[0]) && isinf(wide[0]));
    for (int i = 1; i < 100; i++) {
        CHECK(fabsl(narrow[i] * sqrtl(0.37f * i) - 1) <= 2 * FLT_EPSILON);
        CHECK(fabsl(wide[i] * sqrtl(0.37 * i) - 1) <= 2 * DBL_EPSILON);
    }
    return 0;
}
