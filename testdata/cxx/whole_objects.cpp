// An object that a region uses whole takes along what its containers and references lead to.
// flags: -std=c++20
#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "check.h"

using Vector = std::vector<double>;
constexpr int n = 20;

// Recursion keeps these from being inlined.
static double total(const Vector &values, size_t from = 0) {
    return from < values.size() ? values[from] + total(values, from + 1) : 0;
}
static void add(Vector *values, int i, int times) {
    if (times)
        (*values)[i] += i, add(values, i, times - 1);
}

struct Derived : Vector {
    using Vector::Vector;

    void scale() {
#pragma acc parallel loop copy(data()[0:n])
        for (int i = 0; i < n; i++) data()[i] *= 2;
    }
};

static void through_pointers() {
    Vector plain(n, 1), *pointer = &plain;
    auto owner = std::make_unique<Vector>(n, 2);
    Derived derived(n, 3);
    derived.scale();
    double sum = 0;
#pragma acc parallel loop copy(pointer->data()[0:n]) copyin(owner->data()[0:n], derived.data()[0:n]) reduction(+:sum)
    for (int i = 0; i < n; i++) {
        (*pointer)[i] += owner->data()[i] + derived[i];
        add(pointer, i, 2);
        sum += total(*owner) + total(derived);
    }
    CHECK(plain[5] == 19 && sum == 8 * n * n);
}

struct Holder {
    Vector &values;
};

static const Vector &either(bool first, const Vector &one, const Vector &other) {
    return first ? one : other;
}

static void addresses_taken() {
    Vector values(n, 1), twos(n, 2), threes(n, 3);
#pragma acc parallel loop copy(values[0:n])
    for (int i = 0; i < n; i++) {
        auto *pointer = &values;
        (*pointer)[i] += 1;
    }
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        Holder holder{values};
        holder.values[i] += either(i % 2, twos, threes)[i];
        add(&values, i, 1);
    }
    CHECK(values[4] == 9 && values[5] == 9);
}

static void sweep(std::span<double> from, std::span<double> to) {
#pragma acc serial
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; i < to.size(); i++) to[i] = from[i] + 1;
        std::swap(from, to);
    }
}

static void assigned_spans() {
    Vector first(n), second(n);
    sweep(first, second);
    std::span<double> rest(first);
#pragma acc serial
    {
        rest = rest.subspan(4);
        rest[0] = rest.size();
    }
    CHECK(first[0] == 2 && first[4] == n - 4 && second[n - 1] == 3);
}

struct Mesh {
    Vector weights;
    std::vector<int> mirror;
};

struct Solver {
    const Mesh &mesh;
    const Mesh *coarse = &mesh, *absent = nullptr;
    std::array<Vector, 2> fields{Vector(n, 1), Vector(n)};
    std::shared_ptr<Vector> extra = std::make_shared<Vector>(n, 2);
    Vector unused = Vector(n);

    double source(int i, int depth = 2) const {
        if (absent)
            return absent->weights[i];
        return depth ? source(i, depth - 1) : coarse->weights[mesh.mirror[i]] + total(*extra) + fields[0][i];
    }

    void step() {
        // minfo: implicit copy(this->mesh
        // no-minfo: unused
#pragma acc parallel loop
        for (int i = 0; i < n; i++) fields[1][i] += source(i);
    }
};

static void members() {
    Mesh mesh;
    for (int i = 0; i < n; i++) mesh.weights.push_back(i), mesh.mirror.push_back(n - 1 - i);
    Solver solver{mesh};
    solver.step();
#pragma acc data copyin(solver, mesh.weights[0:n])
    solver.step();
    CHECK(solver.fields[1][n - 2] == 2 * (2 + 2 * n));
    // Only the vector's own length tells how much of it this may use.
    double sum = 0;
    const Mesh *pointer = &mesh;
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++) sum += pointer->weights[pointer->mirror[i]];
    CHECK(sum == n * (n - 1) / 2);
}

struct Block {
    Vector cells;
    std::unique_ptr<Vector> halo;
};

static void arrays_of_objects() {
    std::vector<Vector> rows{Vector(1, 1), Vector(), Vector(3, 1)};
#pragma acc parallel loop
    for (size_t j = 0; j < rows.size(); j++)
        for (double &cell : rows[j]) cell += j;
    CHECK(rows[0] == Vector(1, 1) && rows[1].empty() && rows[2] == Vector(3, 3));
    std::vector<Block> blocks(3);
    for (Block &block : blocks) block = {Vector(n), std::make_unique<Vector>(2, 4)};
    for (int j = 1; j < 3; j++) {
#pragma acc parallel loop
        for (int i = 0; i < n; i++) blocks[j].cells[i] = blocks[j - 1].cells[i] + total(*blocks[j].halo);
    }
    CHECK(blocks[2].cells[n - 1] == 16);
#pragma acc data copy(rows[0:3])
#pragma acc parallel loop
    for (int i = 0; i < 3; i++) rows[2][i] += rows[0][0];
    CHECK(rows[2] == Vector(3, 4));
}

// The device's copy follows the host's vector, and never gives the host an old pointer.
static void swapped_on_the_host() {
    Mesh old{Vector(n, 1)}, next{Vector(n)};
#pragma acc enter data copyin(old, next, old.weights[0:n], next.weights[0:n])
    for (int step = 0; step < 3; step++) {
#pragma acc parallel loop present(old, next)
        for (int i = 0; i < n; i++) next.weights[i] = total(old.weights);
        old.weights.swap(next.weights);
    }
#pragma acc exit data copyout(old.weights[0:n], next.weights[0:n], old, next)
    CHECK(old.weights[0] == n * n * n && next.weights[0] == n * n);
}

struct Link {
    int value;
    std::unique_ptr<Link> next;
    int total() const { return value + (next ? next->total() : 0); }
};

static void chain() {
    Link first{1};
    first.next.reset(new Link{2});
    first.next->next.reset(new Link{3});
    int found = 0;
#pragma acc serial copy(found)
    found = first.total();
    CHECK(found == 6);
}

struct View {
    double *cells;
    double at(int i, int depth = 2) const { return depth ? at(i, depth - 1) : cells[i]; }
};

static void plain_pointers() {
    Vector values(n, 2);
    View view{values.data()};
    double sum = 0;
#pragma acc data copyin(view.cells[0:n])
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++) sum += view.at(i);
    CHECK(sum == 2 * n && view.cells == values.data());
}

int main() {
    through_pointers();
    addresses_taken();
    assigned_spans();
    members();
    arrays_of_objects();
    swapped_on_the_host();
    chain();
    plain_pointers();
}
