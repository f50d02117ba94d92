/* A clause moves what it names and no more. */
// targets: device
// minfo: copyin(grid[:][:])
// minfo: copy(bag->items[1].values[:n])
#include "check.h"

struct item { int *values; };
struct bag { struct item items[2]; int fixed[4]; };
static int grid[4][3];

static int count_ones(void)
{
    int count = 0;
    for (int i = 0; i < 12; i++) count += grid[i / 3][i % 3], grid[i / 3][i % 3] = 0;
    return count;
}

int main(void)
{
    int n = 4, k = 2, values[4] = {0}, *rows[2] = {values, grid[0]}, **table = rows;
    struct bag storage = {{{0}, {values}}}, *bag = &storage;

#pragma acc data copyin(grid)
    {
#pragma acc parallel loop collapse(2)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 3; j++) grid[i][j] = 1;
#pragma acc update self(grid[1:2])
        CHECK(grid[1][0] && count_ones() == 6);
#pragma acc update self(grid[k + 1:])
        CHECK(grid[3][2] && count_ones() == 3);
#pragma acc update self(grid[k][1:2], grid[0][k])
        CHECK(grid[2][1] && grid[0][2] && count_ones() == 3);
#pragma acc update self(grid[:k > 1 ? 1 : 2][:])
        CHECK(grid[0][0] && count_ones() == 3);
#pragma acc update self(grid[k++])
        CHECK(k == 3 && grid[2][0] && count_ones() == 3);
    }
#pragma acc parallel loop copyin(bag[0:1]) copy(bag->items[1].values[0:n])
    for (int i = 0; i < n; i++) bag->items[1].values[i] = i;
#pragma acc parallel loop copyout(storage.fixed[1:2])
    for (int i = 1; i < 3; i++) storage.fixed[i] = 7;
#pragma acc parallel loop copy(table[0:2][0:3])
    for (int i = 0; i < 2; i++) table[i][2] += 10;
    CHECK(values[3] == 3 && values[2] == 12 && grid[0][2] == 10 && storage.fixed[2] == 7 && storage.fixed[3] == 0);
    return 0;
}
