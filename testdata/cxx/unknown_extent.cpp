// A warning about what an inlined member function uses is given once, at the region.
// targets: emulate
#include <vector>

#include "check.h"

struct Table {
    std::vector<int> values;
    int wrapped(int index) const { return index < (int)values.size() ? values[index] : 0; }
};

void look_up(const Table &table, int *indices)
{
    #pragma acc parallel loop copy(indices[0:2]) // warning: unknown-extent
    for (int i = 0; i < 2; i++) indices[i] = table.wrapped(indices[i]);
}

int main()
{
    const Table table{{5, 6, 7}};
    int indices[] = {2, 3};
    const int *values = table.values.data();
    #pragma acc data copyin(values[0:3])
    look_up(table, indices);
    CHECK(indices[0] == 7 && indices[1] == 0);
}
