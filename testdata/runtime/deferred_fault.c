// A fault among deferred kernels names its own, and stops the program before the span is left.
// targets: device
// fails: deferred_fault.c:17: in main: kernel fault
// no-stderr: went on
#include <stdio.h>

int main(void)
{
    int *nowhere[1] = {0}, count = 0;
    #pragma acc enter data copyin(nowhere, count)
    for (int t = 0; t < 4; t++) {
        #pragma acc serial present(count)
        count++;

        // Only its third launch goes wrong.
        #pragma acc serial present(nowhere)
        if (t == 2) { int *p = nowhere[0]; *p = 1; }

        #pragma acc serial present(count)
        count--;
    }
    fputs("went on\n", stderr);
    return 0;
}
