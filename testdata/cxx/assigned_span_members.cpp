// A span that one region assigns is what the next one uses, and what the host gets back.
// flags: -std=c++20
#include <span>

#include "check.h"

struct Window {
    std::span<double> cells;

    void fill() {
#pragma acc parallel loop present(this)
        for (int i = 0; i < 4; i++) cells[i] += cells.size();
    }
    void advance() {
#pragma acc serial present(this)
        cells = cells.subspan(4);
    }
};

static void advanced() {
    double cells[12] = {};
    Window window{cells};
#pragma acc enter data copyin(window, window.cells[0:12])
    window.fill(), window.advance(), window.fill();
#pragma acc update self(cells, window)
    CHECK(cells[0] == 12 && cells[4] == 8);
    CHECK(window.cells.data() == cells + 4 && window.cells.size() == 8);
    window.advance();
#pragma acc exit data copyout(window) delete(cells)
    CHECK(window.cells.data() == cells + 8 && window.cells.size() == 4);
}

static void detached_first() {
    double cells[4] = {};
    Window window{cells};
#pragma acc data copy(window)
#pragma acc data copy(window.cells[0:4])
    window.advance();
    CHECK(window.cells.data() == cells + 4 && window.cells.empty());
}

struct Buffers {
    std::span<double> old, next;

    void step() {
#pragma acc parallel loop present(this)
        for (int i = 0; i < 8; i++) next[i] = old[i] + 1;
#pragma acc serial present(this)
        std::swap(old, next);
    }
};

static void swapped() {
    double first[8] = {}, second[8] = {};
    Buffers buffers{first, second};
#pragma acc data copy(buffers, buffers.old[0:8], buffers.next[0:8])
    for (int step = 0; step < 3; step++) buffers.step();
    CHECK(first[3] == 2 && second[3] == 3 && buffers.old.data() == second && buffers.next.data() == first);
}

int main() {
    advanced();
    detached_first();
    swapped();
}
