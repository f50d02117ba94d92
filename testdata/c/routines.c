// with: routines.part.c
#include "check.h"
#include <math.h>

#pragma acc routine seq
double cube(double x);
int renamed(int) __asm__("halve");
#pragma acc routine(renamed) seq
#pragma acc routine(sqrt) seq

static int is_odd(int n);
static int is_even(int n) { return n == 0 || is_odd(n - 1); }
static int is_odd(int n) { return n != 0 && is_even(n - 1); }

#pragma acc routine vector
static void add_indices(double *row, int n)
{
#pragma acc loop vector
    for (int j = 0; j < n; j++) row[j] += j;
}

int main(void)
{
    double a[6][4] = {{0}};
#pragma acc parallel loop gang copy(a)
    for (int i = 0; i < 6; i++) {
        a[i][3] = cube(i) + renamed(8) + is_even(i) + sqrt(9);
        add_indices(a[i], 4);
    }
    add_indices(a[0], 3);
    for (int i = 0; i < 6; i++) CHECK(a[i][3] == i * i * i + 10 + !(i % 2));
    CHECK(a[0][2] == 4 && a[1][2] == 2);
    return 0;
}
