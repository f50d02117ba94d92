// Jumps, moving pointers and conversions must not hide a dependence or an element.
// minfo: Generating implicit reduction(+:mixed)
// minfo: Generating implicit copy(head[:min(
// minfo: Generating implicit copy(tiled[:n])
// no-minfo: size of the GPU copy
// no-minfo: dependence of tiled
#include "check.h"

enum { N = 333 };
static int a[N + 1], b[N + 1];

static void clear(void)
{
    for (int i = 0; i <= N; i++)
        a[i] = b[i] = 0;
}

static void jumps(void)
{
    int held = 0;
    clear();
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        if (i % 5)
            goto use;
        held = i;
    use:
        a[i] = held;
    }
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        int at = i, tries = 0;
    again:
        b[at] += 1;
        at++;
        if (++tries < 2)
            goto again;
    }
    for (int i = 1; i < N; i++)
        CHECK(a[i] == i / 5 * 5 && b[i] == 2);
    clear();
    #pragma acc kernels
    for (int i = 1; i < N; i++) {
        int from = i;
        switch (i % 2) {
        case 1: from = i - 1; /* fall through */
        default: a[i] = a[from] + 1;
        }
    }
    CHECK(a[N - 2] == 2 && a[N - 1] == 1);
}

static void swapped(int *old, int *new)
{
    #pragma acc kernels present(old, new)
    {
        int *from = old, *to = new;
        for (int step = 0; step < 3; step++) {
            for (int i = 1; i < N; i++)
                to[i] = from[i - 1] + 1;
            from = to;
        }
    }
}

static void through_scalar_address(void)
{
    int count = 0;
    #pragma acc kernels
    {
        int *counter = &count;
        for (int i = 0; i < N; i++)
            a[i] = ++*counter;
    }
    CHECK(count == N && a[N - 1] == N);
}

static void members(void)
{
    struct { int n; int items[N]; } list = {N, {0}};
    #pragma acc kernels
    for (int i = 0; i < list.n; i++) {
        list.items[i] = 1;
        if (i == 9)
            list.n = 20;
    }
    CHECK(list.items[19] == 1 && list.items[20] == 0);
}

static int wrapping(size_t n, unsigned back)
{
    int mixed = 0;
    clear();
    #pragma acc kernels
    for (unsigned i = 1; i < N; i++)
        a[i] = a[i + back] + 1;
    CHECK(a[N - 1] == N - 1);
    #pragma acc kernels
    for (size_t i = 0; i < n; i++)
        mixed += i;
    return mixed;
}

static void bounded(int n, int m, int *head, int *tiled)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        if (i < m)
            head[i] = 1;
    #pragma acc kernels
    for (int first = 0; first < n; first += 16)
        for (int i = first; i < (first + 16 < n ? first + 16 : n); i++)
            tiled[i] += 1;
}

/* The loop reads the device's older and larger count, so the host's must not size the copy. */
static void stale_bound(void)
{
    struct { int n; } size = {N};
    clear();
    #pragma acc data copyin(size)
    {
        size.n = 1;
        #pragma acc kernels
        for (int i = 0; i < size.n; i++)
            a[i] = size.n;
    }
    CHECK(a[0] == 1 ? a[1] == 0 : a[N - 1] == N);
}

int main(void)
{
    jumps();
    clear();
    #pragma acc data copy(a, b)
    swapped(a, b);
    CHECK(b[N - 1] == N - 1);
    through_scalar_address();
    members();
    CHECK(wrapping(N, -1u) == N * (N - 1) / 2);
    clear();
    bounded(N, 7, a, b);
    CHECK(a[6] == 1 && a[7] == 0 && b[N - 1] == 1 && b[N] == 0);
    stale_bound();
    return 0;
}
