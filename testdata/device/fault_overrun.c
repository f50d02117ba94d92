// targets: emulate
// fails: outside every device allocation
#include <stdlib.h>

int main(void) {
    int *cells = calloc(2000, sizeof(int)), *index = calloc(100, sizeof(int));
    index[50] = 1500;
#pragma acc parallel loop copy(cells[0:1000]) copyin(index[0:100])
    for (int i = 0; i < 100; i++) index[i] = cells[index[i]];
    return 0;
}
