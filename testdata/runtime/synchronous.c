// NV_ACC_SYNCHRONOUS=1 makes every construct wait, in a span or on a queue.
// targets: device
// env: NV_ACC_SYNCHRONOUS=1
// env: NV_ACC_NOTIFY=4
// stderr: function=main line=14
// no-stderr: queue=
#include "check.h"

int main(void)
{
    int a[1] = {0};
    #pragma acc enter data copyin(a)
    for (int t = 0; t < 2; t++) {
        #pragma acc serial present(a)
        a[0]++;
        #pragma acc serial present(a)
        a[0] *= 3;
    }
    #pragma acc update self(a) async(1)
    CHECK(a[0] == 12);
    return 0;
}
