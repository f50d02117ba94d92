// Rows that the host exchanges are attached anew by the next construct that names them.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

static int first_of(int **a)
{
    int first;
    #pragma acc serial present(a[0:2][0:1]) copyout(first)
    first = a[0][0];
    return first;
}

int main(void)
{
    int x = 1, y = 2, *rows[2] = {&x, &y}, **a = rows;
    #pragma acc data copyin(a[0:2][0:1])
    for (int step = 0; step < 4; step++) {
        CHECK(first_of(a) == *a[0] && first_of(a) == *a[0]);
        int *held = a[0];
        a[0] = a[1];
        a[1] = held;
    }
    return 0;
}
