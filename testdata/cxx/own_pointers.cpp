// In an object that is present, a region neither replaces a pointer set by hand nor follows a plain one.
// flags: -std=c++20
// targets: device
#include <openacc.h>
#include <span>
#include <vector>

#include "check.h"

// Recursion keeps these methods from being inlined.
struct View {
    std::span<double> cells;
    void add(int i, int depth) { depth ? add(i, depth - 1) : void(cells[i] += i); }
};

static void span_set_by_hand() {
    double cells[4] = {};
    View view{cells};
#pragma acc enter data copyin(view)
    void *own = acc_malloc(sizeof cells);
    acc_memcpy_to_device(own, cells, sizeof cells);
    acc_memcpy_to_device(acc_deviceptr(&view), &own, sizeof own);
    for (int step = 0; step < 2; step++) {
#pragma acc parallel loop present(view)
        for (int i = 0; i < 4; i++) view.add(i, 1);
    }
    CHECK(cells[3] == 0);
    acc_memcpy_from_device(cells, own, sizeof cells);
    CHECK(cells[3] == 6);
#pragma acc exit data delete(view)
}

struct Field {
    std::vector<double> weights;
    double scale;
};

struct Solver {
    Field *field;
    bool is_weighted;
    double factor(int depth) { return depth ? factor(depth - 1) : is_weighted ? field->weights[0] : 1; }
    double scale(int depth) { return depth ? scale(depth - 1) : field->scale; }
};

static void pointer_set_by_hand() {
    Field hosts{{}, 1}, other{{}, 2};
    Solver solver{&hosts};
    auto *copy = (Solver *)acc_copyin(&solver, sizeof solver);
    void *target = acc_copyin(&other, sizeof other);
    acc_memcpy_to_device(&copy->field, &target, sizeof target);
    double sum = 0;
#pragma acc serial present(solver) copy(sum)
    sum += solver.scale(1);
#pragma acc serial deviceptr(copy) copy(sum)
    sum += copy->scale(1);
    CHECK(sum == 4);
    acc_delete(&other, sizeof other);
    acc_delete(&solver, sizeof solver);
}

static void dangling() {
    long rubbish[4] = {8, 1L << 60, 3, 0};
    Solver solver{(Field *)rubbish, false};
    double sum = 0;
#pragma acc data copyin(solver)
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 4; i++) sum += solver.factor(1);
    CHECK(sum == 4);
}

static void followed_in_a_copy() {
    Field field{{3}};
    Solver solver{&field, true};
    double sum = 0;
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 4; i++) sum += solver.factor(1);
    CHECK(sum == 12);
}

int main() {
    span_set_by_hand();
    pointer_set_by_hand();
    dangling();
    followed_in_a_copy();
}
