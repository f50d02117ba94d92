// Reductions into one variable, with no wait between them, add up.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

int main(void)
{
    long sum = 5;
    for (int step = 0; step < 10; step++) {
        #pragma acc parallel loop reduction(+:sum) async(1)
        for (int i = 0; i < 100; i++)
            sum += i;
    }
    #pragma acc parallel loop reduction(+:sum) wait(1) async(2)
    for (int i = 0; i < 100; i++)
        sum += 1;
    #pragma acc wait(2)
    CHECK(sum == 5 + 10 * 4950 + 100);
    return 0;
}
