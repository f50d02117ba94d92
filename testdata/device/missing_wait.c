// Asynchronous work has not happened until something waits for it or polls it.
// targets: emulate
#include <openacc.h>

#include "check.h"

int main(void) {
    static int cells[100];
#pragma acc parallel loop copyout(cells) async(1)
    for (int i = 0; i < 100; i++) cells[i] = 1;
    CHECK(cells[99] == 0);
    while (!acc_async_test(1)) {}
    CHECK(cells[99] == 1);
    return 0;
}
