// A list that all iterations share is a race; elements that the index or the data pick are not.
#include "check.h"

enum { N = 8 };
static int c[N], order[N] = {7, 6, 5, 4, 3, 2, 1, 0};

static void lists(int one)
{
    int list[N], picked[N];
    #pragma acc parallel loop
    for (int i = 0; i < one; i++) { // warning: writes and reads the same parts of `list`
        int count = 0;
        for (int q = 0; q < N; q++)
            if (order[q] > i + 4) list[count++] = q + i;
        for (int q = 0; q < count; q++) c[i] += list[q];
    }
    CHECK(c[0] == 3);
    #pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        int at = order[i];
        picked[at] = i;
        c[i] = picked[at];
    }
    CHECK(c[N - 1] == N - 1);
}

int main(void)
{
    lists(1);
    return 0;
}
