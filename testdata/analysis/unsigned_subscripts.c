// An `unsigned` subscript gets a section and a parallel loop, unless it really does wrap around.
// no-minfo: is unknown
// no-minfo: carried
#include <stdlib.h>
#include "check.h"

static void add(unsigned rows, unsigned columns, unsigned pitch, int *a, const int *b)
{
    #pragma acc kernels
    for (unsigned u = 0; u < rows; u++)
        for (unsigned v = 0; v < columns; v++) {
            unsigned at = u * pitch + v;
            a[at] += b[u * columns + v];
        }
}

int main(void)
{
    enum { N = 300 };
    int *a = calloc(N * N, sizeof *a), *b = malloc(N * N * sizeof *b);
    for (int i = 0; i < N * N; i++)
        b[i] = i;
    add(0, 0, 0, a, b);
    add(N, N, N, a, b);
    for (int i = 0; i < N * N; i++)
        CHECK(a[i] == i);

    // Every subscript wraps around to zero.
    unsigned half = 1u << 31;
    a[0] = 0;
    #pragma acc enter data copyin(a[0:N])
    #pragma acc kernels
    for (unsigned u = 0; u < 2 * N; u += 2)
        a[u * half] = 2 * a[u * half] % 1001 + 1;
    #pragma acc exit data copyout(a[0:N])
    int expected = 0;
    for (int i = 0; i < N; i++)
        expected = 2 * expected % 1001 + 1;
    CHECK(a[0] == expected);
    return 0;
}
