// A construct whose data is present moves nothing.
// targets: device
// env: PGI_ACC_NOTIFY=2
// stderr: download CUDA data
// no-stderr: upload
// no-stderr: launch
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    int n = 100, a[100];
    #pragma acc data copyout(a)
    {
        #pragma acc parallel loop
        for (int i = 0; i < n; i++)
            a[i] = n - i;
    }
    CHECK(a[99] == 1);
    return 0;
}
