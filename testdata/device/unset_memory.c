// Device memory that nothing has written reads as NaN, also when it is used again.
// targets: emulate
#include <math.h>

#include "check.h"

int main(void) {
    double cells[100];
    for (int round = 0; round < 2; round++) {
#pragma acc parallel loop copyout(cells)
        for (int i = round; i < 100; i++) cells[i] = i;
    }
    CHECK(isnan(cells[0]) && cells[1] == 1);
    return 0;
}
