// The emulated device has what this needs of a system, and a GPU may not.
// flags: -gpu=mem:unified:nomanagedalloc -pthread
// targets: emulate
#include "unified.h"

#ifdef __NVCOMPILER_GPU_MANAGED_MEM
#error the heap is not managed
#endif

int main(void)
{
    use_every_kind_of_memory();
    return 0;
}
