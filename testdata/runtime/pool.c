// Blocks that the pool keeps are given back when a larger one would not fit otherwise.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    size_t total = acc_get_property(0, acc_device_not_host, acc_property_memory);
    size_t free_bytes = acc_get_property(0, acc_device_not_host, acc_property_free_memory);
    CHECK(free_bytes > 0 && free_bytes <= total);
    #pragma acc wait
    void *small = acc_malloc(1000);
    acc_free(small);
    CHECK(acc_malloc(1000) == small);

    /* Other processes may share a real card. */
    if (acc_get_device_type() == acc_device_emulated) {
        acc_free(acc_malloc(free_bytes / 5));
        CHECK(acc_malloc(free_bytes / 10 * 9) != NULL);
    }
    CHECK(acc_malloc(total + 1) == NULL && acc_malloc((size_t)-1) == NULL);
    return 0;
}
