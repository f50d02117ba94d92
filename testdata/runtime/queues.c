// A queue keeps its order through the host, queues wait for each other, and results land at waits.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

enum { N = 1000 };
static int a[N];

int main(void)
{
    for (int step = 0; step < 300; step++) {
        #pragma acc parallel loop copy(a) async(1)
        for (int i = 0; i < N; i++)
            a[i] += i;
    }
    #pragma acc wait(1) async(2)
    #pragma acc parallel loop copy(a) async(2)
    for (int i = 0; i < N; i++)
        a[i] += 1;
    while (!acc_async_test(2))
        ;
    for (int i = 0; i < N; i++)
        CHECK(a[i] == 300 * i + 1);

    #pragma acc data create(a)
    {
        a[0] = 5;
        #pragma acc update device(a[0:1]) async(3)
        if (acc_get_device_type() != acc_device_host)
            a[0] = 6; /* The upload has read its source. */
        #pragma acc update self(a[0:1]) async(3)
        acc_wait_async(3, 4);
        acc_wait(4);
        CHECK(a[0] == 5);
    }
    CHECK(acc_async_test_all() && acc_async_test(99));
    return 0;
}
