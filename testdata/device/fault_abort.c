// targets: device
// fails: fault_abort.c:7
#include <stdlib.h>

int main(void) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++)
        if (i == 37) abort();
    return 0;
}
