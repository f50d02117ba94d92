/* Every form of loop that a directive may govern visits the same elements as on the host. */
#include "check.h"

#define N 50
#define SAME(head, index)                                   \
    do {                                                    \
        int expected[N] = {0};                              \
        for (i = 0; i < N; i++) seen[i] = 0;                \
        for head expected[index]++;                         \
        _Pragma("acc parallel loop copy(seen)")             \
        for head seen[index]++;                             \
        for (i = 0; i < N; i++) CHECK(seen[i] == expected[i]); \
    } while (0)

int main(void)
{
    int seen[N], i, n = N, three = 3, *p;
    double limit = 20.5;

    SAME((i = 0; i < n; ++i), i);
    SAME((i = 1; n > i; i = i + three), i);
    SAME((i = n - 1; i >= 0; i -= three), i);
    SAME((i = 2; i != n; i++), i);
    SAME((i = n; i; i--), i - 1);
    SAME((i = 0; i + 2 <= n; i += 2), i);
    SAME((i = 0; i < limit; i++), i);
    SAME((i = 0; i <= 1e1; i++), i);
    SAME((unsigned char c = 40; c > 3; c -= 2), c);
    SAME((size_t s = 0, end = n / 2; s < end; s++), s);
    SAME((unsigned u = n - 1; u > 0; u--), u);
    SAME((i = 2; i != n; i += 2), i);
    SAME((size_t s = n - 1; s != -1; s--), s);
    SAME((unsigned u = n - N - 1; u != -1u; u--), u % N);
    SAME((unsigned u = -three; u != n / 2; u++), u + 3);
    SAME((unsigned char c = 250; c != three; c++), (c + 6) % 256);
    SAME((i = -three; i != sizeof n; i++), i + 3);
    SAME((unsigned long h = n; h < 15ul << 60; h += 1ul << 60), h >> 60);
    SAME((unsigned long h = -1; h >= 1ul << 60; h -= (unsigned long)three << 58), h >> 59);
    SAME((i = n; i < 0; i++), 0); // warning: runs sequentially

#pragma acc parallel loop copy(seen)
    for (p = seen + 1; p < seen + n; p += 2) *p = 7;
#pragma acc parallel loop copy(seen)
    for (int *q = seen + n - 1; q >= seen; q--) ++*q;
    for (i = 0; i < N; i++) CHECK(seen[i] == (i % 2 ? 8 : 1));

    int pairs = 0;
#pragma acc parallel loop collapse(2) reduction(+:pairs)
    for (unsigned short ring = -three; ring != n; ring++)
        for (int j = 0; j < three; j++) pairs += (short)ring < j;
    CHECK(pairs == 3 + 4 + 5);

    // A bound that lies behind the index is never met.
    int no_limit = -1, steps;
#pragma acc kernels copy(seen)
    for (steps = 0; steps != no_limit; steps++)
        if (seen[steps] == 8) break;
    CHECK(steps == 1);
    return 0;
}
