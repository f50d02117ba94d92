// Variables that move by a fixed step do not keep a loop sequential, and end with the right value.
// minfo: Induction variable k replaced by its closed form
// minfo: Induction variable next replaced by its closed form
// minfo: Induction variable cursor replaced by its closed form
// minfo: Loop carried scalar dependence for kept
// no-minfo: dependence for next
// no-minfo: dependence for cursor
#include "check.h"

static int every_other(int n, int *a)
{
    int k = 1;
    #pragma acc kernels
    for (int i = 0; i < n; i++) {
        a[k] = i;
        k += 2;
    }
    return k;
}

static int number_cells(int rows, int columns, int *a)
{
    int next = 0;
    #pragma acc kernels
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            a[next++] = 100 * i + j;
    return next;
}

static void walk(int rows, int columns, int *a)
{
    #pragma acc kernels
    for (int i = 0; i < rows; i++) {
        int *cursor = a + i * columns;
        for (int j = 0; j < columns; j++)
            *cursor++ = i - j;
    }
}

int main(void)
{
    int a[600] = {0}, kept = 0;
    CHECK(every_other(300, a) == 601 && every_other(-3, a) == 1);
    for (int i = 0; i < 600; i++)
        CHECK(a[i] == (i % 2 ? i / 2 : 0));
    CHECK(number_cells(20, 30, a) == 600 && number_cells(-2, -2, a) == 0);
    for (int i = 0; i < 600; i++)
        CHECK(a[i] == i / 30 * 100 + i % 30);
    walk(20, 30, a);
    for (int i = 0; i < 600; i++)
        CHECK(a[i] == i / 30 - i % 30);
    #pragma acc kernels
    for (int i = 0; i < 600; i++)
        if (i % 3 == 0)
            a[kept++] = i;
    CHECK(kept == 200 && a[199] == 597);
    return 0;
}
