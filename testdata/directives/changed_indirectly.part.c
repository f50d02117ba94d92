struct grid {
    int count;
    double *old, *new;
};

struct link {
    struct grid *grid;
};

#pragma acc routine seq
__attribute__((noinline)) static void resize(struct grid *grid, int count) {
    while (grid->count < count)
        grid->count++;
    if (grid->count > count) {
        grid->count = 0;
        resize(grid, count);
    }
}

void set_each(struct grid *grids, int n, int count) {
#pragma acc parallel loop present(grids[0 : n])
    for (int k = 0; k < n; k++)
        grids[k].count = count;
}

void set_by_routine(struct grid *grid, int count) {
#pragma acc serial present(grid[0 : 1])
    resize(grid, count);
}

void set_by_link(struct link *links, int n, int count) {
#pragma acc parallel loop present(links[0 : n])
    for (int k = 0; k < n; k++)
        links[k].grid->count = count;
}

void follow_on(struct grid *grid) {
#pragma acc serial present(grid[0 : 1])
    grid->new = grid->old + 1;
}

void swap_each(struct grid *grids, int n) {
#pragma acc parallel loop present(grids[0 : n])
    for (int k = 0; k < n; k++) {
        double *old = grids[k].old;
        grids[k].old = grids[k].new;
        grids[k].new = old;
    }
}
