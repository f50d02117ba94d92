// Transfers that several threads stage, at odd sizes and alignments, with and without a queue.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    long n = 37 * 1024 * 1024 + 13;
    unsigned char *block = malloc(n + 2), *a = block + 1;
    for (int queue = acc_async_sync; queue <= 1; queue += 3) {
        for (long i = 0; i < n; i++)
            a[i] = i % 251;
        block[0] = block[n + 1] = 99;
        acc_copyin_async(a, n, queue);
        #pragma acc parallel loop present(a[0:n]) async(queue)
        for (long i = 0; i < n; i += 4099)
            a[i] += 1;
        acc_copyout_async(a, n, queue);
        acc_wait(queue);
        for (long i = 0; i < n; i++)
            CHECK(a[i] == i % 251 + (i % 4099 == 0));
        CHECK(block[0] == 99 && block[n + 1] == 99);
    }
    return 0;
}
