// A sum that only the lanes add to is combined once, at the kernel's end; any other, in each row.
#include "check.h"

enum { ROWS = 70001, MOST = 9 };
static int count[ROWS], list[ROWS][MOST];
static double x[3 * ROWS], f[ROWS];

int main(void)
{
    double only_lanes = 1, also_rows = 2, wanted = 0;
    for (int i = 0; i < ROWS; i++) {
        count[i] = i % (MOST + 1);
        x[3 * i] = i % 3, x[3 * i + 1] = i % 5, x[3 * i + 2] = i % 7;
        for (int k = 0; k < MOST; k++)
            list[i][k] = (i * 31 + k * 17) % ROWS;
    }
    #pragma acc parallel loop reduction(+:only_lanes, also_rows)
    for (int i = 0; i < ROWS; i++) {
        double row = 0;
        #pragma acc loop vector reduction(+:row, only_lanes, also_rows)
        for (int k = 0; k < count[i]; k++) {
            int j = list[i][k];
            double term = x[3 * j] + x[3 * j + 1] * x[3 * j + 2];
            row += term;
            only_lanes += term;
            also_rows += term;
        }
        f[i] = row;
        also_rows += 1;
    }
    for (int i = 0; i < ROWS; i++) {
        double row = 0;
        for (int k = 0; k < count[i]; k++)
            row += list[i][k] % 3 + list[i][k] % 5 * (list[i][k] % 7);
        CHECK(f[i] == row);
        wanted += row;
    }
    CHECK(only_lanes == 1 + wanted && also_rows == 2 + wanted + ROWS);
    return 0;
}
