// A guard on an index's remainder keeps a subscript inside its array, and so must keep the copy there.
#include "check.h"
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    long page = sysconf(_SC_PAGESIZE);
    char *fenced = mmap(0, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(fenced != MAP_FAILED && mprotect(fenced + page, page, PROT_READ | PROT_WRITE) == 0);
    int *a = (int *)(fenced + page), n = page / sizeof *a, sum = 0;
    for (int i = 0; i < n; i++)
        a[i] = i;

    #pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++)
        if (i % 2 == 1)
            sum += a[i] - a[i - 1];
    #pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++)
        if (i % 2 == 0)
            sum += a[i + 1] - a[i];
    CHECK(sum == n);

    sum = 0;
    #pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < n; i++) {
        if (i % 8 != 0)
            sum += a[i] - a[i - 1];
        if (i % 8 != 7)
            sum += a[i + 1] - a[i];
    }
    CHECK(sum == 2 * (n - n / 8));
    return 0;
}
