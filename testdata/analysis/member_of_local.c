// Device code elsewhere cannot change a member of a record whose address nobody has.
// minfo: Generating implicit copyout(list.values[:list.count])
#include <stdlib.h>
#include "check.h"

typedef struct { int count; double *values; } List;

void halve(List *other)
{
    #pragma acc serial copy(other[0:1])
    other->count /= 2;
}

int main(void)
{
    List list = {100, calloc(100, sizeof(double))};
    #pragma acc kernels
    for (int i = 0; i < list.count; i++)
        list.values[i] = i;
    CHECK(list.values[99] == 99);
    return 0;
}
