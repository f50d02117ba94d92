// A vector in a mapped object keeps its length on the device, and the host's stays as it was.
#include <utility>
#include <vector>

#include "check.h"

struct Row {
    std::vector<double> cells;

    int size() const { return cells.size(); }
    double last() const { return cells.back(); }
    double &operator[](int i) { return cells[i]; }

    double total() const
    {
        double sum = 0;
        for (double cell : cells) sum += cell;
        return sum;
    }

    // The recursion keeps it from being inlined, so that it reads the device's copy of the vector.
    long length(int depth = 10) const { return depth ? length(depth - 1) : cells.size(); }
};

static void rows_of_an_array()
{
    Row rows[3];
    rows[0].cells.assign(5, 1);
    rows[1].cells.reserve(40);
    rows[1].cells.assign(8, 2);
    const Row before[] = {rows[0], rows[1]};
    const double *const start = rows[1].cells.data();
    double sums[3], lasts[3];
    long sizes[3], rooms[3];
    #pragma acc data copy(rows, rows[0].cells[0:5], rows[1].cells.data()[0:8], rows[2].cells[0:0])
    #pragma acc parallel loop
    for (int j = 0; j < 3; j++) {
        sizes[j] = rows[j].cells.size();
        rooms[j] = rows[j].cells.capacity();
        sums[j] = rows[j].total();
        lasts[j] = rows[j].cells.empty() ? -1 : rows[j].last();
    }
    CHECK(sizes[0] == 5 && sizes[1] == 8 && sizes[2] == 0 && rooms[1] == 40);
    CHECK(sums[0] == 5 && sums[1] == 16 && sums[2] == 0);
    CHECK(lasts[0] == 1 && lasts[1] == 2 && lasts[2] == -1);
    CHECK(rows[0].cells == before[0].cells && rows[1].cells == before[1].cells);
    CHECK(rows[1].cells.data() == start && rows[1].cells.capacity() == 40);
}

static void inlined_members()
{
    Row row{std::vector<double>(8, 1)};
    #pragma acc parallel loop copyin(row) copy(row.cells[0:8])
    for (int i = 0; i < row.size(); i++) row[i] += i;
    #pragma acc parallel loop
    for (int i = 0; i < row.size(); i++) row[i] *= 2;
    double found = 0;
    #pragma acc serial copyin(row, row.cells[0:8]) copy(found)
    found = row.last() + row.total();
    CHECK(found == 16 + 72);
}

static void part_of_the_elements()
{
    Row row{std::vector<double>(100, 1)};
    long sizes[2];
    #pragma acc serial copy(row, row.cells[10:5]) copyout(sizes)
    {
        sizes[0] = row.cells.end() - row.cells.begin();
        sizes[1] = row.length();
        row[12] = 7;
    }
    CHECK(sizes[0] == 100 && sizes[1] == 100 && row.size() == 100 && row[12] == 7);
}

static long length_on_device(const Row &row)
{
    long length;
    #pragma acc serial present(row) copyout(length)
    length = row.length();
    return length;
}

static void growth_within_the_room()
{
    Row row{std::vector<double>(16)};
    row.cells.resize(2);
    #pragma acc enter data copyin(row, row.cells[0:16])
    row.cells.push_back(1);
    #pragma acc update device(row)
    #pragma acc update self(row)
    CHECK(row.size() == 3 && length_on_device(row) == 3);
    long lengths[8];
    #pragma acc data copyout(lengths)
    for (int step = 0; step < 8; step++) {
        if (step == 6) row.cells.push_back(1);
        #pragma acc serial present(row, row.cells[0:16])
        lengths[step] = row.length();
    }
    CHECK(lengths[5] == 3 && lengths[6] == 4 && length_on_device(row) == 4);
    #pragma acc exit data delete(row.cells[0:16])
    CHECK(length_on_device(row) == 4);
    #pragma acc exit data copyout(row)
    CHECK(row.size() == 4 && row.cells.capacity() == 16 && row.last() == 1);
}

static void swapped_on_the_host()
{
    Row old{std::vector<double>(8)}, next = old;
    #pragma acc enter data copyin(old, next, old.cells[0:8], next.cells[0:8])
    for (int step = 0; step < 3; step++) {
        #pragma acc parallel loop present(old, next)
        for (int i = 0; i < 8; i++) next[i] = 2 * old[i] + i;
        std::swap(old.cells, next.cells);
    }
    #pragma acc exit data copyout(old.cells[0:8], next.cells[0:8]) delete(old, next)
    CHECK(old[3] == 21);
}

int main()
{
    rows_of_an_array();
    inlined_members();
    part_of_the_elements();
    growth_within_the_room();
    swapped_on_the_host();
}
