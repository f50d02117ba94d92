// Static data and stacks are pinned, and other memory can be copied only for one construct.
// flags: -gpu=mem:unified -pthread
// targets: device
// env: ACCC_PAGEABLE_ACCESS=0
// stdout: copied 7
// fails: kernels cannot reach 'mapped[:8]' in place
#include <stdio.h>
#include <sys/mman.h>

#include "unified.h"

int main(void)
{
    use_every_kind_of_memory();
    int *mapped = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    #pragma acc parallel loop
    for (int i = 0; i < 8; i++)
        mapped[i] = i;
    printf("copied %d\n", mapped[7]);
    #pragma acc enter data copyin(mapped[:8])
    return 0;
}
