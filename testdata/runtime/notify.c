// Each bit of NV_ACC_NOTIFY prints its lines.
// targets: device
// env: NV_ACC_NOTIFY=31
// stderr: launch CUDA kernel  file=
// stderr: function=main line=20 device=0 threadid=1 variable=samples[:] bytes=400
// stderr: download CUDA data  file=
// stderr: Implicit wait  file=
// stderr: Enter compute region file=
// stderr: Leave compute
// stderr: alloc  CUDA data  devaddr=0x
// stderr: delete CUDA data  devaddr=0x
// stderr: threadid=1 queue=4
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    float samples[100] = {0};
    #pragma acc parallel loop copy(samples)
    for (int i = 0; i < 100; i++)
        samples[i] += i;
    #pragma acc enter data create(samples) async(4)
    CHECK(samples[99] == 99);
    return 0;
}
