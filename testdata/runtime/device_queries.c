// A device with memory of its own answers to acc_device_nvidia and is not the host.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    int on_host = 1, x = 0;
    CHECK(acc_get_num_devices(acc_device_nvidia) >= 1 && acc_get_num_devices(acc_device_none) == 0);
    acc_init(acc_device_nvidia);
    acc_set_device_num(0, acc_device_nvidia);
    CHECK(acc_get_device_type() != acc_device_host && acc_get_device_num(acc_device_nvidia) == 0);
    CHECK(acc_get_property_string(0, acc_device_nvidia, acc_property_name)[0] != '\0');
    #pragma acc serial copyout(on_host)
    on_host = acc_on_device(acc_device_host);
    CHECK(!on_host && acc_on_device(acc_device_host));
    acc_copyin(&x, sizeof x);
    acc_shutdown(acc_device_nvidia);
    CHECK(!acc_is_present(&x, sizeof x));
    return 0;
}
