// Sections and tests follow stores at any subscript, in routines, and to pointer members.
// with: changed_indirectly.part.c
#include <stdlib.h>

#include "check.h"

struct grid {
    int count;
    double *old, *new;
};

struct link {
    struct grid *grid;
};

void set_each(struct grid *grids, int n, int count);
void set_by_routine(struct grid *grid, int count);
void set_by_link(struct link *links, int n, int count);
void follow_on(struct grid *grid);
void swap_each(struct grid *grids, int n);

static int filled(struct grid *grid) {
    double *a = calloc(64, sizeof *a);
#pragma acc parallel loop present(grid[0 : 1])
    for (int i = 0; i < grid->count; i++)
        a[i] = 1;
    int count = 0;
    while (a[count] == 1)
        count++;
    free(a);
    return count;
}

static void accumulate(struct grid *grid) {
#pragma acc kernels present(grid[0 : 1])
    for (int i = 0; i < 300; i++)
        grid->new[i] = grid->old[i] + 1;
}

int main(void) {
    static double first[301], second[301];
    struct grid *grids = calloc(2, sizeof *grids);
    struct link *links = malloc(sizeof *links);
    grids[1] = (struct grid){1, first, second};
    links->grid = &grids[1];
#pragma acc data copyin(grids[0 : 2], links[0 : 1], links->grid[0 : 1])
    {
        set_each(grids, 2, 1);
        CHECK(filled(&grids[1]) == 1);
        set_each(grids, 2, 20);
        CHECK(filled(&grids[1]) == 20);
    }
    grids[1].count = 1;
#pragma acc data copyin(grids[0 : 2])
    {
        set_by_routine(&grids[1], 30);
        CHECK(filled(&grids[1]) == 30);
    }
    grids[1].count = 1;
#pragma acc data copyin(grids[0 : 2], links[0 : 1], links->grid[0 : 1])
    {
        set_by_link(links, 1, 40);
        CHECK(filled(&grids[1]) == 40);
    }
#pragma acc data copyin(grids[0 : 2]) copy(grids[1].old[0 : 301], grids[1].new[0 : 301])
    {
        accumulate(&grids[1]);
        swap_each(grids, 2);
        accumulate(&grids[1]);
        follow_on(&grids[1]);
        accumulate(&grids[1]);
    }
    CHECK(first[0] == 2 && first[299] == 2 && second[0] == 1 && second[300] == 301);
}
