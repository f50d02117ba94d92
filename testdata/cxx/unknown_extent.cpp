// A warning about what an inlined member function uses is given once, at the region.
// targets: emulate
#include "check.h"

struct Table {
    const int *values;
    int wrapped(int index) const { return index < 3 ? values[index] : 0; }
};

void look_up(const Table &table, int *indices)
{
    #pragma acc parallel loop copy(indices[0:2]) // warning: unknown-extent
    for (int i = 0; i < 2; i++) indices[i] = table.wrapped(indices[i]);
}

int main()
{
    const int values[] = {5, 6, 7};
    const Table table{values};
    int indices[] = {2, 3};
    #pragma acc data copyin(values[0:3])
    look_up(table, indices);
    CHECK(indices[0] == 7 && indices[1] == 0);
}
