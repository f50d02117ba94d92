// A region reads a steady member once, as it starts, and its kernels get the value.
#include <stdio.h>

enum { N = 8 };

struct view { double *values; };

int main(void)
{
    double first[N] = {0}, second[N] = {0};
    struct view view = {first};
    #pragma acc enter data copyin(view, view.values[0:N], second)
    view.values = second; // clash
    #pragma acc parallel loop present(view) // fault: stale-device-read #pragma acc exit data detach(view.values)
    for (int i = 0; i < N; i++)
        view.values[i] = i;
    puts("finished");
}
