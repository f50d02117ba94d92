// A call keeps a loop sequential only if what it does may matter to another iteration.
// minfo: Generating implicit acc routine seq
// minfo: Generating acc routine seq
// minfo: Loop not parallelized: the calls to printf may have to stay in order
// minfo: Loop carried dependence of chain prevents parallelization
// no-minfo: dependence of squares
// no-minfo: dependence of bumped
// stdout: 0 1 2 3 4 5
#include "check.h"

enum { N = 400 };
static int squares[N], bumped[N], chain[N];

static int square(int x)
{
    int twice[2] = {x, x};
    return twice[0] * twice[1];
}

#pragma acc routine seq
static void bump(int *counter, int by) { *counter += by; }

static void extend(int *link) { link[0] = link[-1] + 1; }

int main(void)
{
    #pragma acc kernels
    {
        for (int i = 0; i < N; i++) {
            squares[i] = square(i);
            bump(&bumped[i], i);
        }
        for (int i = 1; i < N; i++)
            extend(&chain[i]);
        for (int i = 0; i < 6; i++)
            printf("%d ", i);
    }
    for (int i = 0; i < N; i++)
        CHECK(squares[i] == i * i && bumped[i] == i && chain[i] == i);
    return 0;
}
