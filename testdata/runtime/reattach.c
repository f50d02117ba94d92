// Attaching a pointer to another target restarts its count, so one detach undoes it.
// targets: device
#include <openacc.h>
#include "check.h"

int main(void)
{
    int first[4], second[4];
    struct { int *p; } s = {first};
    int *on_device;
    #pragma acc enter data create(first, second) copyin(s)
    acc_attach((void **)&s.p);
    acc_attach((void **)&s.p);
    s.p = second;
    acc_attach((void **)&s.p);
    acc_memcpy_from_device(&on_device, acc_deviceptr(&s), sizeof on_device);
    CHECK(on_device == acc_deviceptr(second));
    acc_detach((void **)&s.p);
    acc_memcpy_from_device(&on_device, acc_deviceptr(&s), sizeof on_device);
    CHECK(on_device == second);
    return 0;
}
