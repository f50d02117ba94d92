#include <openacc.h>
#include <stdio.h>

int main(void)
{
    int gangs = 2, sum = 0;
    #pragma acc parallel loop num_gangs(gangs) reduction(+:sum)
    for (int i = 1; i <= 100; i++)
        sum += i;
    printf("%d on the %s\n", sum, acc_get_device_type() == acc_device_host ? "host" : "device");
    return 0;
}
