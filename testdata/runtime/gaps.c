// A section with gaps moves only its own elements.
// targets: device
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

enum { ROWS = 700, COLUMNS = 900 };
static int a[ROWS][COLUMNS];

static void fill(int value)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            a[i][j] = value;
}

int main(void)
{
    fill(1);
    #pragma acc data copy(a[1:ROWS - 2][2:COLUMNS - 4])
    {
        fill(7);
        #pragma acc parallel loop collapse(2) present(a[1:ROWS - 2][2:COLUMNS - 4])
        for (int i = 1; i < ROWS - 1; i++)
            for (int j = 2; j < COLUMNS - 2; j++)
                a[i][j] += i + j;
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            int inside = i >= 1 && i < ROWS - 1 && j >= 2 && j < COLUMNS - 2;
            CHECK(a[i][j] == (inside ? 1 + i + j : 7));
        }

    fill(1);
    #pragma acc data copy(a)
    {
        fill(2);
        #pragma acc update device(a[0:ROWS][5:1])
        #pragma acc update self(a[0:ROWS][6:1])
        CHECK(a[3][5] == 2 && a[3][6] == 1 && a[3][7] == 2);
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            CHECK(a[i][j] == (j == 5 ? 2 : 1));
    return 0;
}
