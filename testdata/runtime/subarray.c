// Only the named subarray is on the device, and it keeps its indices and its alignment.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

static void add_one(double *p, int first, int last)
{
    #pragma acc parallel loop present(p)
    for (int i = first; i < last; i++)
        p[i] += 1;
}

int main(void)
{
    double *a = calloc(1000, sizeof *a);
    #pragma acc enter data copyin(a[501:99])
    CHECK(!acc_is_present(a, 8) && !acc_is_present(a + 500, 16) && acc_is_present(a + 501, 99 * 8));
    char *device = acc_deviceptr(a + 501);
    CHECK((size_t)device % 256 == ((size_t)a % 16 + 501 * sizeof *a) % 256);
    CHECK(acc_hostptr(device + 8) == a + 502);
    add_one(a, 501, 600);
    #pragma acc exit data copyout(a[501:99])
    for (int i = 0; i < 1000; i++)
        CHECK(a[i] == (i > 500 && i < 600));
    return 0;
}
