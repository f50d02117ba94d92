// On the CPU, all data is present at its own address.
// targets: multicore host
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    int x = 3;
    CHECK(acc_get_device_type() == acc_device_host && acc_get_num_devices(acc_device_host) == 1);
    CHECK(acc_get_num_devices(acc_device_nvidia) == 0);
    CHECK(acc_is_present(&x, sizeof x) && acc_copyin(&x, sizeof x) == &x && acc_deviceptr(&x) == &x);
    #pragma acc parallel loop present(x) num_gangs(1)
    for (int i = 0; i < 1; i++)
        x = 4;
    CHECK(x == 4 && acc_async_test_all());
    return 0;
}
