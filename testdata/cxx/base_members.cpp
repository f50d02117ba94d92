// Pointer members that a region reaches through a base class, or from one, are members like any other.
#include <vector>

#include "check.h"

constexpr int n = 20;

template <class Derived> struct Algorithms {
    Derived &self() { return static_cast<Derived &>(*this); }
    double &at(int i) { return static_cast<Derived *>(this)->cells[i]; }

    void with_no_clause() {
#pragma acc parallel loop
        for (int i = 0; i < n; i++) static_cast<Derived *>(this)->cells[i] += i + self().step;
    }

    void with_clauses() {
#pragma acc parallel loop copyin(this) copy(static_cast<Derived *>(this)->cells[0:n])
        for (int i = 0; i < n; i++) at(i) *= 2;
    }
};

struct Stepped {
    long step = 1;
};

struct Counted {
    int uses = 0;
};

template <class Derived> struct Filled : Counted, Algorithms<Derived> {
    double &again(int i) { return static_cast<Derived *>(this)->cells[i]; }
};

struct Field : Stepped, Filled<Field> {
    double *cells;

    void from_the_derived_class() {
#pragma acc parallel loop
        for (int i = 0; i < n; i++) at(i) += 1, again(i) += 1;
#pragma acc parallel loop copyin(this) copy(cells[0:n])
        for (int i = 0; i < n; i++) at(i) += 1;
    }
};

// It ends in padding, where `Padded` keeps its first members.
struct Storage {
    Storage(double *cells) : cells(cells) {}
    double *cells;
    std::vector<double> weights = std::vector<double>(n, 2);
    char mark = 'a';

    double weight(int i, int depth = 2) const { return depth ? weight(i, depth - 1) : weights[i]; }
};

struct Padded : Storage {
    using Storage::Storage;
    short calls = 0;
    int factor = 3;

    void run() {
#pragma acc parallel loop
        for (int i = 0; i < n; i++) cells[i] = factor * weights[i];
#pragma acc serial copy(this, cells[0:n])
        {
            cells[1] += weight(1);
            calls++, mark++;
        }
    }
};

int main() {
    double cells[n] = {};
    Field field;
    field.cells = cells;
    field.with_no_clause();
    field.with_clauses();
    field.from_the_derived_class();
    CHECK(cells[4] == 13);
    Padded padded(cells);
    padded.run();
    CHECK(cells[0] == 6 && cells[1] == 8 && padded.calls == 1 && padded.mark == 'b' && padded.factor == 3);
}
