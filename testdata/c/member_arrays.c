// An array inside a structure may be on the device without the rest of the structure.
#include "check.h"

enum { n = 100 };

struct state {
    int count;
    double old[n], unused[n], new[n], grid[4][n];
};

static struct state global = {.count = n};

static void step(struct state *state) {
#pragma acc kernels present(state->old[0 : n], state->new[0 : n])
    for (int i = 0; i < state->count; i++)
        state->new[i] = state->old[n - 1 - i] + 1;
}

static void moved_rows(void) {
    static double cells[2][n];
    double *table[2] = {cells[0], cells[1]}, **rows = table, *first = cells[0];
#pragma acc data copy(rows[0 : 2][0 : n])
    for (int turn = 0; turn < 2; turn++) {
#pragma acc serial
        {
            double *row = rows[0];
            rows[0] = rows[1];
            rows[1] = row;
        }
#pragma acc kernels
        for (int j = 1; j < n; j++)
            rows[1][j] = first[j - 1] + 1;
    }
    CHECK(cells[0][n - 1] == n - 1 && cells[1][n - 1] == n - 1);
}

struct model {
    int count, hits, order[n];
    double values[n], others[n], total;
    struct {
        int shift;
        double values[n];
    } inner;
};

// No clause is in sight here, and the regions assign members too.
static void advance(struct model *model) {
#pragma acc parallel loop
    for (int i = 0; i < model->count; i++) {
        model->values[model->order[i]] = i + model->inner.shift;
        model->inner.values[i] = model->others[i] += 1;
    }
#pragma acc parallel loop reduction(+ : model->total)
    for (int i = 0; i < model->count; i++) {
        model->total += model->inner.values[i];
#pragma acc atomic
        model->hits++;
    }
#pragma acc serial
    model->inner.shift = model->values[0];
}

static double before(const struct model *model, int i, int depth) {
    return depth ? before(model, i, depth - 1) : model->others[i - 1];
}

static void also_used_whole(struct model *restrict model) {
#pragma acc kernels
    for (int i = 1; i < n; i++)
        model->others[i] = before(model, i, 9) + 1;
}

static void parts_named_elsewhere(void) {
    static struct model model = {.count = n, .inner.shift = 1};
    for (int i = 0; i < n; i++)
        model.order[i] = n - 1 - i;
#pragma acc data copy(model.values[0 : n], model.inner.values)
    {
        advance(&model);
#pragma acc kernels
        {
            model.total += 1;
            for (int i = 0; i < n; i++)
                model.inner.values[i] += model.values[i];
        }
    }
    CHECK(model.values[0] == n && model.inner.values[1] == n && model.inner.shift == n);
    CHECK(model.total == n + 1 && model.hits == n && model.others[3] == 1);
#pragma acc data copy(model)
    advance(&model);
    advance(&model);
    CHECK(model.total == 6 * n + 1 && model.hits == 3 * n && model.inner.shift == 3 * n - 2);
#pragma acc data copy(model)
    also_used_whole(&model);
    CHECK(model.others[n - 1] == n + 2);
}

static void in_an_element(void) {
    static struct {
        int count;
        double from[n], to[n];
    } all[3];
    all[1].count = n, all[1].from[7] = 7;
#pragma acc data copyin(all[1].from[0 : n])
#pragma acc parallel loop
    for (int i = 0; i < all[1].count; i++) all[1].to[i] = all[1].from[i] + 1;
    CHECK(all[1].to[7] == 8);
}

int main(void) {
    in_an_element();
#pragma acc data copy(global.old, global.grid[1 : 2][0 : n])
    {
#pragma acc parallel loop
        for (int i = 0; i < global.count; i++) {
            global.old[i] = i;
            global.grid[2][i] = global.grid[1][i] + 5;
        }
#pragma acc enter data create(global.new[0 : n])
        step(&global);
#pragma acc exit data copyout(global.new[0 : n])
    }
    CHECK(global.old[7] == 7 && global.new[0] == n && global.grid[2][n - 1] == 5);
    moved_rows();
    parts_named_elsewhere();
}
