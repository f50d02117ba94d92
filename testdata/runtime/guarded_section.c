// Subscripts that a condition keeps short: the implicit copy stops where the memory does.
#include "check.h"
#include <sys/mman.h>

enum { PAGE = 4096, SHORT = PAGE / sizeof(int), N = 3 * SHORT };

static void pad(int *to, const int *from, int *marks, const int *count)
{
    #pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        to[i] = i < *count ? from[i] : -1;
        if (i < *count)
            marks[i] = i;
    }
}

int main(void)
{
    char *pages = mmap(0, 8 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *from = (int *)pages, *marks = (int *)(pages + 4 * PAGE), count = SHORT;
    static int to[N];
    CHECK(!mprotect(from, PAGE, PROT_READ | PROT_WRITE) && !mprotect(marks, PAGE, PROT_READ | PROT_WRITE));
    for (int i = 0; i < SHORT; i++)
        from[i] = 7 * i;
    pad(to, from, marks, &count);
    for (int i = 0; i < N; i++)
        CHECK(i < SHORT ? to[i] == 7 * i && marks[i] == i : to[i] == -1);
    return 0;
}
