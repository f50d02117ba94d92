// The containers in an array of objects go to the device whichever clause names the array.
// minfo: implicit copy of the containers in
#include <vector>

#include "check.h"

constexpr int n = 6;

static void copied_out() {
    std::vector<std::vector<double>> from(n, std::vector<double>(n, 1)), to = from;
#pragma acc parallel loop copyin(from[0:n]) copyout(to[0:n])
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) to[j][i] = from[j][i] + 1;
    CHECK(to[2] == std::vector<double>(n, 2));
}

struct Cell {
    double mass;
    std::vector<int> neighbours;
};

static void with_no_extent() {
    std::vector<Cell> all(n, Cell{1, {1, 2}});
    all[0].neighbours.clear();
    Cell *cells = all.data();
    double sum = 0;
#pragma acc data copy(cells[0:n])
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++)
        for (int &other : cells[i].neighbours) sum += cells[other++].mass;
    CHECK(sum == 2 * (n - 1) && all[3].neighbours[1] == 3);
}

struct Pair {
    std::vector<double> even, odd;
};

static void chosen_behind_a_pointer() {
    Pair pair{std::vector<double>(n), std::vector<double>(n)}, *pointer = &pair;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) (i % 2 ? pointer->odd : pointer->even)[i] += 1;
    CHECK(pair.even[2] == 1 && pair.odd[2] == 0 && pair.odd[3] == 1);
}

int main() {
    chosen_behind_a_pointer();
    copied_out();
    with_no_extent();
}
