// Memory that the program allocates on the device, copies, and maps to one block after another.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    int a[40], b[10];
    for (int i = 0; i < 40; i++)
        a[i] = i;
    int *window = acc_malloc(sizeof b), *spare = acc_malloc(sizeof b);
    for (int *block = a; block < a + 40; block += 10) {
        acc_map_data(block, window, sizeof b);
        #pragma acc update device(block[0:10])
        #pragma acc parallel loop copy(block[0:10])
        for (int i = 0; i < 10; i++)
            block[i] += 100;
        #pragma acc update self(block[0:10])
        acc_unmap_data(block);
    }
    CHECK(a[0] == 100 && a[39] == 139);

    acc_memcpy_to_device(window, a, sizeof b);
    #pragma acc parallel loop
    for (int i = 0; i < 10; i++)
        window[i] = -window[i];
    acc_memcpy_device_async(spare, window, sizeof b, 1);
    acc_memcpy_from_device_async(b, spare, sizeof b, 1);
    acc_wait_all();
    CHECK(b[9] == -109);
    acc_free(window);
    acc_free(spare);
    return 0;
}
