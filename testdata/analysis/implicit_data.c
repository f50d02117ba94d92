// Sections and directions come from the subscripts.
// minfo: Generating implicit copyin(line[:n]) [if not already present]
// minfo: Generating implicit copyout(smooth[1:n-2]) [if not already present]
// minfo: Generating implicit copyin(values[:n]) [if not already present]
// minfo: Generating implicit copyout(steps[:n]) [if not already present]
// minfo: Generating implicit copyout(plane[:ny*nx]) [if not already present]
// minfo: Generating implicit copy(some[:n]) [if not already present]
// minfo: Generating implicit copy(gaps[:2*n-1]) [if not already present]
// minfo: Generating implicit copy(table[1:n-1][:8]) [if not already present]
// minfo: Generating implicit copy(v->data[:v->n]) [if not already present]
// minfo: Generating copy(bare[:n]) [if not already present]
// minfo: Accelerator restriction: size of the GPU copy of source is unknown
#include "check.h"

struct vector { int n; double scale; double *data; };

static void stencil(int n, const double *line, double *smooth)
{
    #pragma acc parallel loop
    for (int i = 1; i < n - 1; i++)
        smooth[i] = line[i - 1] + line[i + 1];
}

static void guarded(int n, const double *values, double *steps)
{
    #pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        steps[i] = values[i];
        if (i > 0)
            steps[i] -= values[i - 1];
    }
}

static void flat(int nx, int ny, double *plane)
{
    #pragma acc parallel loop collapse(2)
    for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++)
            plane[j * nx + i] = j;
}

static void partly_written(int n, double *some, double *gaps, double table[][8], double *bare)
{
    #pragma acc parallel loop
    for (int i = 0; i < n; i++)
        if (some[i] > 3)
            some[i] = -1;
    #pragma acc parallel loop
    for (int i = 0; i < n; i++)
        gaps[2 * i] = -2;
    #pragma acc parallel loop
    for (int i = 1; i < n; i++)
        table[i][2] = -3;
    #pragma acc parallel loop copy(bare)
    for (int i = 0; i < n; i++)
        bare[i] *= 2;
}

static void scale(struct vector *v)
{
    #pragma acc kernels
    for (int i = 0; i < v->n; i++)
        v->data[i] *= v->scale;
}

static double pick(const double *source, const int *where)
{
    double sum = 0;
    #pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 2; i++)
        sum += source[where[i]];
    return sum;
}

static double *counting(int n)
{
    double *numbers = malloc(n * sizeof *numbers);
    for (int i = 0; i < n; i++)
        numbers[i] = i;
    return numbers;
}

int main(void)
{
    double *a = counting(60), *b = counting(60), *c = counting(60), *d = counting(80);
    stencil(60, a, b);
    CHECK(b[0] == 0 && b[1] == 2 && b[58] == 116 && b[59] == 59);
    stencil(2, NULL, NULL);
    guarded(60, a, b);
    CHECK(b[0] == 0 && b[59] == 1);
    flat(6, 10, b);
    CHECK(b[5] == 0 && b[59] == 9);
    flat(-6, -10, NULL);
    partly_written(10, a, c, (double (*)[8])d, b + 50);
    CHECK(a[3] == 3 && a[4] == -1 && a[10] == 10 && c[17] == 17 && c[18] == -2);
    CHECK(d[2] == 2 && d[73] == 73 && d[74] == -3 && b[59] == 18);
    struct vector v = {20, 3, c + 40};
    scale(&v);
    CHECK(c[39] == 39 && c[59] == 177);
    int where[2] = {20, 30};
    #pragma acc data copyin(a[0:60])
    CHECK(pick(a, where) == 50);
    return 0;
}
