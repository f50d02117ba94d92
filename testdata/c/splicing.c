/* A construct is one statement, wherever it stands, and lines keep their numbers. */
#include "check.h"

int main(void)
{
    int a[4] = {0}, b[4] = {0}, n = 4;

    for (int round = 0; round < 3; round++)
        if (round != 1)
#pragma acc data copy(a)
#pragma acc data copy(b)
#pragma acc parallel loop
            for (int i = 0; i < n; i++)










                a[i]++, b[i]--;
        else
#pragma acc data copy(a)
            if (n < 0) n = 0; else n--;
    CHECK(a[0] == 2 && a[3] == 1 && b[0] == -2);
    CHECK(__builtin_LINE() == __LINE__);

#pragma GCC ivdep
#pragma acc parallel loop copy(b)
    for (int i = 0; i < 4; i++) b[i] = i;
    CHECK(b[3] == 3);

    switch (n) {
    case 3:
#pragma acc enter data copyin(a)
#pragma acc data present(a)
        for (;;) break;
#pragma acc exit data delete(a)
    }
    return 0;
}
