// An array of more than 2^31 elements.
// targets: gpu
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    long n = (1L << 31) + 1000, sum = 0;
    unsigned char *a = malloc(n);
    CHECK(a != NULL);
    for (long i = 0; i < n; i++)
        a[i] = i >> 28;
    #pragma acc data copy(a[0:n])
    {
        #pragma acc parallel loop reduction(+:sum)
        for (long i = 0; i < n; i++) {
            a[i] += i & 7;
            sum += 1;
        }
        #pragma acc update self(a[n - 1:1])
        CHECK(a[n - 1] == 8 + 7);
    }
    CHECK(sum == n);
    for (long i = 0; i < n; i++)
        CHECK(a[i] == (i >> 28) + (i & 7));
    return 0;
}
