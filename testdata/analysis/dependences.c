// Loops that must stay in order do, and the others are found to be parallel.
// minfo: Loop carried dependence of prefix prevents parallelization
// minfo: Loop carried dependence of shifted prevents parallelization
// minfo: Complex loop carried dependence of counts prevents parallelization
// minfo: Complex loop carried dependence of wrapped prevents parallelization
// minfo: Loop carried dependence of punned prevents parallelization
// minfo: Parallelization would require privatization of array scratch
// no-minfo: dependence of halves
// no-minfo: dependence of pairs
// no-minfo: dependence of mirror
// no-minfo: dependence of cube
// no-minfo: dependence of rows
#include "check.h"

enum { N = 600, SIDE = 24 };
static int prefix[N], shifted[N], counts[7], wrapped[256], halves[2 * N], pairs[2 * N];
static int scratch[4], sums[N], mirror[SIDE][SIDE];
static union { int words[N]; short shorts[2 * N]; } punned;

/* With more columns than the pitch the rows overlap, which only a run-time test can tell. */
static void add_rows(int height, int width, int pitch, int *rows)
{
    #pragma acc kernels
    for (int j = 0; j < height; j++)
        for (int i = 0; i < width; i++)
            rows[j * pitch + i] += 1;
}

static void fill_cube(int nx, int ny, int nz, int *cube)
{
    #pragma acc kernels
    for (int k = 0; k < nz; k++)
        for (int j = 1; j <= ny; j++)
            for (int i = 0; i < nx; i++) {
                int cell = (k * ny + j - 1) * nx + i;
                cube[cell] = cell;
            }
}

int main(void)
{
    int n = N, distance = 1;
    #pragma acc kernels
    {
        for (int i = 1; i < n; i++)
            prefix[i] = prefix[i - 1] + 1;
        for (int i = 0; i < n - distance; i++)
            shifted[i + distance] = shifted[i] + 2;
        for (int i = 0; i < n; i++)
            counts[prefix[i] % 7]++;
        for (int i = 0; i < n; i++)
            wrapped[(unsigned char)i]++;
        for (int i = 1; i < n; i++)
            punned.words[i] = punned.shorts[2 * i - 2] + 1;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < 4; j++)
                scratch[j] = i + j;
            sums[i] = scratch[0] + scratch[3];
        }
        for (int i = 0; i < n; i++)
            halves[i + n] = halves[i] + i;
        for (int i = 1; i < n; i++)
            pairs[2 * i] = pairs[2 * i - 1] + i;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < i; j++)
                mirror[i][j] = mirror[j][i] + i;
    }
    for (int i = 0; i < N; i++) {
        CHECK(prefix[i] == i && shifted[i] == 2 * i && punned.words[i] == i);
        CHECK(sums[i] == 2 * i + 3 && halves[N + i] == i && pairs[2 * i] == i);
    }
    CHECK(counts[0] == 86 && counts[6] == 85 && wrapped[0] == 3 && wrapped[255] == 2);
    CHECK(mirror[9][3] == 9 && mirror[3][9] == 0);

    int rows[40 * 3 + 6] = {0}, cube[5 * 6 * 7];
    add_rows(40, 9, 3, rows);
    CHECK(rows[0] == 1 && rows[3] == 2 && rows[60] == 3 && rows[125] == 1);
    add_rows(14, 3, 9, rows);
    CHECK(rows[0] == 2 && rows[3] == 2 && rows[119] == 4);
    fill_cube(5, 6, 7, cube);
    for (int i = 0; i < 5 * 6 * 7; i++)
        CHECK(cube[i] == i);
    return 0;
}
