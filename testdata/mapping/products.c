// Matrix products in several layouts, large enough for the tiled kernel and with ragged edges.
// The values are small integers, so every order of addition gives the same bits.
// minfo: Matrix product: large ones run on tiles
#include "check.h"
#include <stdlib.h>

static double *filled(int count, int period)
{
    double *values = malloc(count * sizeof(double));
    for (int i = 0; i < count; i++)
        values[i] = i % period - period / 2;
    return values;
}

static void row_major(int m, int n, int p)
{
    double *a = filled(m * p, 7), *b = filled(p * n, 11), *c = filled(m * n, 5), largest = 0, expected = 0;
    #pragma acc parallel loop collapse(2) reduction(max:largest) copyin(a[0:m*p], b[0:p*n]) copy(c[0:m*n])
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int row = i * p;
            double sum = i;
            for (int k = 0; k < p; k++) {
                double scaled = 2 * a[row + k];
                sum += scaled * b[k * n + j];
            }
            c[i * n + j] += sum + row;
            largest = sum > largest ? sum : largest;
        }
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = i;
            for (int k = 0; k < p; k++)
                sum += 2 * a[i * p + k] * b[k * n + j];
            CHECK(c[i * n + j] == (i * n + j) % 5 - 2 + sum + i * p);
            expected = sum > expected ? sum : expected;
        }
    CHECK(largest == expected);
    free(a), free(b), free(c);
}

enum { BATCHES = 3, ROWS = 5, PLANES = 43, COLUMNS = 211, DEPTH = 37 };
static float left[BATCHES][DEPTH][PLANES][ROWS], right[BATCHES][COLUMNS][DEPTH], out[BATCHES][COLUMNS][PLANES][ROWS];

// Two loops make up the rows, both operands are transposed, and the sum is an array element.
static void batched(void)
{
    for (int i = 0; i < BATCHES * DEPTH * PLANES * ROWS; i++)
        ((float *)left)[i] = i % 9;
    for (int i = 0; i < BATCHES * COLUMNS * DEPTH; i++)
        ((float *)right)[i] = i % 13;
    for (int i = 0; i < BATCHES * COLUMNS * PLANES * ROWS; i++)
        ((float *)out)[i] = i % 3;
    #pragma acc kernels
    for (int b = 0; b < BATCHES; b++)
        for (int r = 0; r < ROWS; r++)
            for (int j = 0; j < COLUMNS; j++)
                for (int q = 0; q < PLANES; q++) {
                    out[b][j][q][r] *= 4;
                    for (int k = DEPTH - 1; k > 0; k -= 2)
                        out[b][j][q][r] -= right[b][j][k] * left[b][k][q][r];
                }
    for (int i = 0; i < BATCHES * COLUMNS * PLANES * ROWS; i++) {
        int r = i % ROWS, q = i / ROWS % PLANES, j = i / ROWS / PLANES % COLUMNS, b = i / ROWS / PLANES / COLUMNS;
        float sum = i % 3 * 4;
        for (int k = DEPTH - 1; k > 0; k -= 2)
            sum -= right[b][j][k] * left[b][k][q][r];
        CHECK(out[b][j][q][r] == sum);
    }
}

// The operand and the result are parts of one array, so the general kernel has to run.
static void within_one_array(int n, int p)
{
    double *all = filled(n * p + n * n, 7), *a = all, *c = all + n * p;
    #pragma acc data copy(all[0:n * p + n * n])
    #pragma acc parallel loop collapse(2) present(a[0:n * p], c[0:n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            #pragma acc loop seq
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * a[j * p + k];
        }
    for (int i = 0; i < n * n; i += 97) {
        double sum = 0;
        for (int k = 0; k < p; k++)
            sum += a[i / n * p + k] * a[i % n * p + k];
        CHECK(c[i] == sum);
    }
    free(all);
}

int main(void)
{
    row_major(390, 347, 21);
    row_major(20, 30, 40);
    batched();
    within_one_array(370, 16);
    return 0;
}
