// The number that acc_get_default_async returns still names its queue once the default has changed.
#include <openacc.h>

#include "check.h"

int main(void) {
    int a[8] = {0};
    int initial = acc_get_default_async();
    CHECK(initial >= 0);

#pragma acc parallel loop copy(a) async
    for (int i = 0; i < 8; i++)
        a[i] = i + 1;
    acc_set_default_async(5);
    acc_wait(initial);
    CHECK(a[7] == 8);

    acc_set_default_async(acc_async_noval);
    CHECK(acc_get_default_async() == 5);
    acc_set_default_async(acc_async_default);
    CHECK(acc_get_default_async() == initial);
    return 0;
}
