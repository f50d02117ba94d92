// An empty section does nothing, and nor does an inferred one; a negative length is an error.
// targets: device
// stdout: empty
// fails: has the negative length -3
#include <stdio.h>

static void clear(double *a, int n)
{
    #pragma acc parallel loop copy(a)
    for (int i = 0; i < n; i++)
        a[i] = 0;
    #pragma acc parallel loop
    for (int i = 0; i < n; i++)
        a[i] = 0;
}

int main(void)
{
    double a[4];
    int n = 0;
    clear(a, -3);
    #pragma acc data copy(a[0:n])
    puts("empty");
    fflush(stdout);
    #pragma acc data copy(a[0:n-3])
    puts("negative");
    return 0;
}
