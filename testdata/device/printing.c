// The sizes that CUDA's printf lacks are respelled.
// stdout: 8000000000 -3 12 1.50 2.25 7 100%z word
// stdout: a line
// stdout: ok
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
#pragma acc serial
    {
        printf("%zu %td %jd %.2Lf %.2F %hhd 100%%z %s\n", (size_t)8000000000, (ptrdiff_t)-3,
               (intmax_t)12, 1.5L, 2.25f, (char)7, "word");
        puts("a line");
        putchar('o'), putchar('k'), putchar('\n');
    }
    return 0;
}
