// Conditions that keep a subscript in bounds also keep its implicit section in bounds.
// minfo: Generating implicit copyin(ring[:n]) [if not already present]
// minfo: Generating implicit copyin(clamped[:n]) [if not already present]
// minfo: Generating implicit copyin(inner[:n]) [if not already present]
// minfo: Generating implicit copy(reversed[:n]) [if not already present]
// no-minfo: prevents parallelization
#include <stdbool.h>
#include "check.h"

static void periodic(int n, const int *ring, int *out)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++) {
        int left = i - 1;
        if (left < 0)
            left = n - 1;
        out[i] = ring[left] + ring[(i + 1) % n] + ring[i];
    }
}

static void clamp(int n, const int *clamped, int *out)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        out[i] = clamped[i > 0 ? i - 1 : 0] + clamped[i + 1 < n ? i + 1 : n - 1];
}

static void edges(int n, const int *inner, int *out)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++) {
        bool is_edge = i == 0 || i == n - 1;
        out[i] = inner[i];
        if (!is_edge)
            out[i] = inner[i - 1] + inner[i + 1];
    }
}

static void reverse(int n, int *reversed)
{
    #pragma acc kernels
    for (int i = 0; i < n / 2; i++) {
        int held = reversed[i];
        reversed[i] = reversed[n - 1 - i];
        reversed[n - 1 - i] = held;
    }
}

int main(void)
{
    enum { N = 301 };
    int a[N], b[N];
    for (int i = 0; i < N; i++)
        a[i] = i;
    periodic(N, a, b);
    CHECK(b[0] == N && b[7] == 21 && b[N - 1] == 2 * N - 3);
    clamp(N, a, b);
    CHECK(b[0] == 1 && b[7] == 14 && b[N - 1] == 2 * N - 3);
    edges(N, a, b);
    CHECK(b[0] == 0 && b[7] == 14 && b[N - 1] == N - 1);
    reverse(N, a);
    for (int i = 0; i < N; i++)
        CHECK(a[i] == N - 1 - i);
    return 0;
}
