// A compute construct's own clauses attach a pointer anew, and its kernels use the new target.
#include "check.h"

enum { N = 8 };
struct grid { double *old, *new; };

int main(void)
{
    double first[N] = {0}, second[N] = {0};
    struct grid grid = {first, second};
    #pragma acc enter data copyin(grid, grid.old[0:N], grid.new[0:N])
    for (int step = 0; step < 5; step++) {
        #pragma acc parallel loop present(grid, grid.old[0:N], grid.new[0:N])
        for (int i = 0; i < N; i++) grid.new[i] = 2 * grid.old[i] + i;
        double *spare = grid.old;
        grid.old = grid.new;
        grid.new = spare;
    }
    #pragma acc update self(grid.old[0:N])
    CHECK(grid.old[3] == 93);

    double sum = 0;
    #pragma acc enter data attach(grid.new)
    grid.new = grid.old;
    #pragma acc parallel loop attach(grid.new) reduction(+:sum)
    for (int i = 0; i < N; i++) sum += grid.new[i];
    CHECK(sum == 31 * 28);

    // The same pointer, and another mapping of its array.
    double line[2 * N] = {[N] = 5};
    grid.old = line;
    #pragma acc enter data copyin(grid.old[0:2])
    #pragma acc serial copyin(grid.old[N:N]) copy(sum)
    sum = grid.old[N];
    CHECK(sum == 5);
    #pragma acc exit data delete(line[0:2], first, second, grid)
}
