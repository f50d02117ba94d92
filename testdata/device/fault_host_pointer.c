// Copying a struct does not copy what its members point to.
// targets: emulate
// fails: not device memory
// stderr: fault_host_pointer.c:12
#include <stdlib.h>

int main(void) {
    struct { int *cells; } rows[4];
    for (int i = 0; i < 4; i++) rows[i].cells = calloc(8, sizeof(int));

#pragma acc parallel loop copyin(rows)
    for (int i = 0; i < 4; i++) rows[i].cells[0] = i;
    return 0;
}
