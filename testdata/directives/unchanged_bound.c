// Stores to other integers of a structure make no region wait for its bound.
// targets: device
// env: NV_ACC_NOTIFY=2
// no-stderr: variable=table->count
#include "check.h"

struct table {
    int count, marks[8];
};

static void step(struct table *table, double *a, double *b) {
#pragma acc parallel loop present(table[0 : 1])
    for (int i = 0; i < 8; i++)
        table->marks[i] += 1;
#pragma acc kernels present(table[0 : 1])
    for (int i = 0; i < table->count; i++)
        a[i] += b[i];
}

int main(void) {
    struct table table = {4};
    double a[4] = {0}, b[4] = {1, 1, 1, 1};
#pragma acc data copy(table, a, b)
    for (int turn = 0; turn < 3; turn++)
        step(&table, a, b);
    CHECK(a[3] == 3 && table.marks[7] == 3);
}
