/* A gang's lanes read what others stored, in the loop itself or in a routine. */
#pragma acc routine seq
static void mark(double *place, const double *value) { *place = *value; }

void scale(int m, int n, const double *weights, double *rows, double *marks)
{
#pragma acc parallel loop gang present(weights[0:n], rows[0:m * n], marks[0:m * n])
    for (int g = 0; g < m; g++) {
#pragma acc loop vector
        for (int i = 0; i < n; i++) mark(&marks[g * n + i], &weights[i]);
#pragma acc loop vector
        for (int i = 0; i < n; i++) rows[g * n + i] *= marks[g * n + n - 1 - i];
    }
}
