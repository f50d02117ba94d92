#include "both.h"

typedef double row[4];

static double trace(int n, int m, double a[n][m])
{
    double sum = 0;
    m = 0;
    for (int i = 0; i < n; i++) sum += a[i][i];
    return sum + sizeof a[0];
}

static void compute(double *out, int one)
{
    double grid[3][4], *flat = &grid[0][0], *rows[3], **table = rows;
    row *second = grid + 1;
    void *raw = flat;

    for (int i = 0; i < 12; i++) *(flat + i) = i;
    for (int i = 0; i < 3; i++) rows[i] = grid[2 - i];
    PUT(**grid); PUT(*(*(grid + 1) + 2)); PUT((*second)[one]); PUT(second[one][3]); PUT(2[flat]); PUT((*&grid)[2][1]);
    PUT(table[0][one]); PUT(**(table + 1)); PUT((flat + 7)[-2]); PUT(*(flat + 9 - 3u)); PUT((&grid[1][1])[2]);
    PUT(second - grid); PUT(rows[0] - flat); PUT(rows[0] > flat); PUT(flat != 0); PUT(!raw);
    PUT(*(double *)(raw + 16)); PUT(((double (*)[2 * one])flat)[2][1]); PUT((*(double (*)[3])&flat[2])[1]);
    second++; PUT(**second); second -= 2; PUT(second[0][1]);
    PUT(trace(3, 4, grid)); PUT(sizeof grid[0]); PUT(sizeof *second); PUT(sizeof(double[one + 2]));
}
