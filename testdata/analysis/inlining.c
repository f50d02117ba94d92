// Calls that hide subscripts, results and loops from analysis until they are inlined.
// minfo: place inlined
// no-minfo: prevents parallelization
// no-minfo: is unknown
// minfo: 30, #pragma acc loop gang, vector(256)
// minfo: 39, #pragma acc loop vector
#include "check.h"
#include <stdlib.h>

static int place(int row, int column, int width) { int start = row * width; return start + column; }

static void split(int value, int *tens, int *units)
{
    *tens = value / 10;
    *units = value % 10;
    if (value % 2)
        return;
    value = -*units;
    *units = value;
}

static int next(int *state) { *state += 3; return *state; }

static void add_row(int n, const int *from, int *to) { for (int k = 0; k < n; k++) to[k] += from[k]; }

#pragma acc routine gang
static void scale(int n, int *a)
{
    #pragma acc loop gang vector
    for (int j = 0; j < n; j++)
        a[j] *= 2;
}

#pragma acc routine vector
static long row_sum(int n, const int *row)
{
    long sum = 0;
    #pragma acc loop vector reduction(+:sum)
    for (int j = 0; j < n; j++)
        sum += row[j];
    return sum;
}

// The second argument is read before the first changes what it names.
static void bump(int *counter, int old) { *counter += 1; *counter += old; }

int main(int argc, char **argv)
{
    int rows = 19 + argc, width = 30, n = rows * width, i, j, tens, units, state;
    int *a = malloc(n * sizeof(int)), *b = malloc(n * sizeof(int));
    long sums[20];

    #pragma acc kernels
    for (i = 0; i < rows; i++)
        for (j = 0; j < width; j++)
            a[place(i, j, width)] = i + j;
    #pragma acc kernels
    for (i = 0; i < n; i++) {
        split(a[i], &tens, &units);
        state = tens;
        int drawn = next(&state);
        bump(&state, state);
        b[i] = 100 * drawn + units + 1000 * state;
    }
    #pragma acc kernels
    for (i = 0; i < rows; i++)
        add_row(width, a + i * width, b + i * width);
    #pragma acc parallel num_gangs(3) copy(b[0:n])
    scale(n, b);
    #pragma acc parallel loop gang copyin(b[0:n]) copyout(sums)
    for (i = 0; i < rows; i++)
        sums[i] = row_sum(width, &b[i * width]);

    for (i = 0; i < rows; i++) {
        long sum = 0;
        for (j = 0; j < width; j++) {
            int value = i + j, drawn = value / 10 + 3;
            sum += 2 * (100 * drawn + (value % 2 ? 1 : -1) * (value % 10) + 1000 * (2 * drawn + 1) + value);
        }
        CHECK(sums[i] == sum);
    }
    return 0;
}
