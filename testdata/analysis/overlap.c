// Plain pointers run in parallel behind a test, and in order when they do overlap.
// minfo: Loop is parallelizable if a run-time test finds that its arrays do not overlap
// minfo: Complex loop carried dependence of
// no-minfo: dependence of to->
// no-minfo: dependence of out->
#include "check.h"

enum { N = 700, ROWS = 30, COLUMNS = 20 };

static void add_one(int n, int *to, const int *from)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

/* In place, this one carries a dependence. */
static void shift(int n, int *to, const int *from)
{
    #pragma acc kernels
    for (int i = 1; i < n; i++)
        to[i] = from[i - 1] + 1;
}

static void derived(int n, int *restrict base)
{
    int *next = base + 1;
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        next[i] = base[i] + 3;
}

static void gather(int n, int *to, const int *from, const int *where)
{
    #pragma acc kernels copyin(from[0:n])
    for (int i = 0; i < n; i++)
        to[i] = from[where[i]];
}

static void gather_present(int n, int *chosen, const int *source, const int *where)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        chosen[i] = source[where[i]];
}

static void add_rows(int rows, int columns, int **out, int **in)
{
    #pragma acc kernels
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            out[i][j] += in[i][j];
}

int main(void)
{
    static int a[N + 1], b[N], where[N];
    add_one(N, b, a);
    add_one(N, b, b);
    CHECK(b[0] == 2 && b[N - 1] == 2);
    #pragma acc data copy(a)
    add_one(N, a + 1, a);
    shift(N, b, b);
    for (int i = 0; i < N; i++) {
        CHECK(a[i] == i && b[i] == i + 2);
        where[i] = N - 1 - i;
    }
    gather(N, b, a, where);
    CHECK(b[0] == N - 1 && b[N - 1] == 0);
    #pragma acc data copy(a)
    gather_present(N, a, a, where);
    CHECK(a[0] == N - 1 && a[N - 1] == N - 1);

    b[0] = 0;
    #pragma acc data copy(b)
    derived(N - 1, b);
    CHECK(b[N - 1] == 3 * (N - 1));

    static int sums[ROWS][COLUMNS], terms[ROWS][COLUMNS];
    int *out[ROWS], *in[ROWS];
    for (int i = 0; i < ROWS; i++) {
        out[i] = sums[i];
        in[i] = terms[i];
        for (int j = 0; j < COLUMNS; j++)
            terms[i][j] = j;
    }
    add_rows(ROWS, COLUMNS, out, in);
    CHECK(sums[ROWS - 1][COLUMNS - 1] == COLUMNS - 1);
    for (int i = 0; i < ROWS; i++)
        out[i] = sums[0];
    add_rows(ROWS, COLUMNS, out, in);
    for (int j = 0; j < COLUMNS; j++)
        CHECK(sums[0][j] == (ROWS + 1) * j && sums[1][j] == j);
    return 0;
}
