// The host may be able to read memory given to acc_map_data, so a construct on it always waits.
// targets: device
// env: NV_ACC_NOTIFY=4
// stderr: function=main line=14
#include <openacc.h>
#include "check.h"

int main(void)
{
    int mapped[1], own[1] = {0};
    acc_map_data(mapped, acc_malloc(sizeof mapped), sizeof mapped);
    #pragma acc data copy(own)
    {
        #pragma acc serial present(mapped)
        mapped[0] = 5;
        #pragma acc serial present(own)
        own[0] = 1;
        #pragma acc serial present(mapped, own)
        own[0] += mapped[0];
    }
    CHECK(own[0] == 6);
    return 0;
}
