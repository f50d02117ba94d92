// Gang loops with statements between their vector loops.
// minfo: #pragma acc loop vector /* threadIdx.x */
// minfo: Generating reduction(+:sum)
#include "check.h"
#include <stdlib.h>

static void normalise_rows(int rows, int columns)
{
    long *a = malloc(sizeof(long) * rows * columns), *sums = malloc(sizeof(long) * rows), total = 5;
    for (int i = 0; i < rows * columns; i++)
        a[i] = i % 17;
    #pragma acc parallel loop gang reduction(+:total) copy(a[0:rows * columns]) copyout(sums[0:rows])
    for (int r = 0; r < rows; r++) {
        long sum = 1;
        #pragma acc loop vector reduction(+:sum)
        for (int c = 0; c < columns; c++)
            sum += a[r * columns + c];
        sums[r] = sum;
        long first = a[r * columns];
        a[r * columns] = first + 100;
        if (r % 3 == 1)
            continue;
        #pragma acc loop vector
        for (int c = 0; c < columns; c++)
            a[r * columns + c] += sums[r] + first;
        total += sum;
    }
    long expected = 5;
    for (int r = 0; r < rows; r++) {
        long sum = 1, first = r * columns % 17;
        for (int c = 0; c < columns; c++)
            sum += (r * columns + c) % 17;
        CHECK(sums[r] == sum);
        for (int c = 0; c < columns; c++)
            CHECK(a[r * columns + c] == (r * columns + c) % 17 + (c ? 0 : 100) + (r % 3 == 1 ? 0 : sum + first));
        expected += r % 3 == 1 ? 0 : sum;
    }
    CHECK(total == expected);
    free(a), free(sums);
}

// Each gang's scratch row is written by some lanes and read by others.
static void reverse_rows(int rows, int columns)
{
    int *a = malloc(sizeof(int) * rows * columns), *row = malloc(sizeof(int) * columns), tickets = 0;
    for (int i = 0; i < rows * columns; i++)
        a[i] = i;
    #pragma acc parallel loop gang private(row[0:columns]) copy(a[0:rows * columns], tickets)
    for (int r = 0; r < rows; r++) {
        int ticket;
        #pragma acc atomic capture
        ticket = ++tickets;
        #pragma acc loop vector
        for (int c = 0; c < columns; c++)
            row[c] = a[r * columns + c];
        #pragma acc loop vector
        for (int c = 0; c < columns; c++)
            a[r * columns + c] = row[columns - 1 - c] + (ticket < 1 || ticket > rows);
    }
    CHECK(tickets == rows);
    for (int i = 0; i < rows * columns; i++)
        CHECK(a[i] == i / columns * columns + columns - 1 - i % columns);
    free(a), free(row);
}

static void triangle(int n)
{
    int a[n][n], found[n];
    #pragma acc parallel loop gang copyout(a, found)
    for (int i = 0; i < n; i++) {
        int position = -1;
        #pragma acc loop worker
        for (int j = 0; j <= i; j++)
            a[i][j] = a[j][i] = i * j;
        #pragma acc loop vector
        for (int j = 0; j < n; j++)
            if (j == i / 2)
                position = j;
        found[i] = position;
    }
    for (int i = 0; i < n; i++) {
        CHECK(found[i] == i / 2);
        for (int j = 0; j < n; j++)
            CHECK(a[i][j] == i * j);
    }
}

int main(void)
{
    int shapes[][2] = {{1, 1}, {3, 700}, {50, 33}, {700, 3}, {1500, 20}};
    for (int s = 0; s < 5; s++) {
        normalise_rows(shapes[s][0], shapes[s][1]);
        reverse_rows(shapes[s][0], shapes[s][1]);
    }
    triangle(45);
    return 0;
}
