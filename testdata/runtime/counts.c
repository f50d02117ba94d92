// Data leaves the device only when its structured and dynamic counts are both zero.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    int a[4] = {1, 2, 3, 4};
    #pragma acc enter data copyin(a)
    #pragma acc enter data copyin(a)
    #pragma acc data copy(a)
    {
        #pragma acc parallel loop
        for (int i = 0; i < 4; i++)
            a[i] *= 10;
    }
    #pragma acc exit data copyout(a)
    CHECK(a[0] == 1 && acc_is_present(a, sizeof a));
    #pragma acc exit data copyout(a)
    CHECK(a[3] == 40 && !acc_is_present(a, sizeof a));

    #pragma acc data copy(a)
    {
        acc_copyin(a, sizeof a);
        acc_pcopyin(a, sizeof a);
        a[0] = -1;
        acc_copyout_finalize(a, sizeof a);
        CHECK(a[0] == -1 && acc_is_present(a, sizeof a));
    }
    CHECK(a[0] == 10 && !acc_is_present(a, sizeof a));
    #pragma acc exit data delete(a)
    return 0;
}
