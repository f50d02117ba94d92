// A region that surely touches an element outside the clause around it stops.
// targets: device
// fails: variable 'a[:n]' is only partially present
#include <stdlib.h>

int main(void)
{
    int n = 100;
    double *a = calloc(n, sizeof *a);
    #pragma acc data copy(a[0:n-1])
    #pragma acc parallel loop
    for (int i = 0; i < n; i++)
        a[i] = 1;
    return 0;
}
