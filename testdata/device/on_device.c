// targets: device
#include <openacc.h>

#include "check.h"

int main(void) {
    int on[3];
#pragma acc serial copyout(on)
    {
        on[0] = acc_on_device(acc_device_host);
        on[1] = acc_on_device(acc_device_not_host);
        on[2] = acc_on_device(acc_device_nvidia);
    }
    CHECK(!on[0] && on[1] && on[2]);
    return 0;
}
