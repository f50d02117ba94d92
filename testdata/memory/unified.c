// flags: -gpu=mem:unified -pthread
// env: NV_ACC_NOTIFY=2
// no-stderr: variable=table
// no-stderr: variable=local
#include "unified.h"

int main(void)
{
    use_every_kind_of_memory();
    return 0;
}
