// A length needs no elements on the device. Elements that may be used are copied, and that is reported.
// no-minfo: unread
// no-minfo: containers in
#include <vector>

#include "check.h"

struct Cell {
    double mass;
    std::vector<int> unread;
};

struct Solver {
    std::vector<double> values, unread, trace;
    bool is_traced;

    double next(int i, int depth) {
        if (depth)
            return next(i, depth - 1);
        if (is_traced)
            trace[i] = values[i];
        return unread.empty() ? 0 : values[i] + unread.size();
    }

    void step() {
        // minfo: this->trace[:]
#pragma acc parallel loop present(this)
        for (int i = 0; i < 8; i++) values[i] = next(i, 1);
    }
};

int main() {
    std::vector<Cell> cells(8, Cell{1, {1, 2}});
#pragma acc data copy(cells[0:8])
#pragma acc parallel loop
    for (int i = 0; i < 8; i++) cells[i].mass += cells[i].unread.size();
    CHECK(cells[3].mass == 3);

    std::vector<double> ones(8, 1);
    Solver solver{ones, ones, ones, false};
#pragma acc data copyin(solver) copy(solver.values[0:8])
    {
        solver.step();
        solver.is_traced = true;
#pragma acc update device(solver.is_traced)
        solver.step();
    }
    CHECK(solver.values[3] == 17 && solver.trace[3] == 9);
}
