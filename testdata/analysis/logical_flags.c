// A flag does not hide an array's size, and keeps its value if no iteration updates it.
// minfo: copyin(y[:n])
// minfo: reduction(||:any)
// minfo: reduction(&&:every)
// no-minfo: is unknown
#include "check.h"

enum { N = 3000 };
static double x[N];

static int all_natural(const double *y, int n)
{
    int ok = 1;
    #pragma acc parallel loop reduction(&&:ok)
    for (int i = 0; i < n; i++) ok = ok && y[i] >= 0;
    return ok;
}

static void compare(int first, int n, double from, double below)
{
    int any = first, every = first, nested = first, serial_any = first, serial_every = first;
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        if (x[i] >= from) {
            any = any || x[i] < below;
            every = every && x[i] < below;
        }
    #pragma acc kernels
    for (int i = 0; i < n / 1000; i++)
        for (int j = 0; j < 1000; j++)
            if (x[i * 1000 + j] >= from) nested = nested || x[i * 1000 + j] < below;
    for (int i = 0; i < n; i++)
        if (x[i] >= from) {
            serial_any = serial_any || x[i] < below;
            serial_every = serial_every && x[i] < below;
        }
    CHECK(any == serial_any && nested == serial_any && every == serial_every);
}

int main(void)
{
    for (int i = 0; i < N; i++) x[i] = i;
    CHECK(all_natural(x, N));
    for (int first = 0; first <= 7; first += 7) {
        compare(first, 0, 0, 0);
        compare(first, N, N, 0);
        compare(first, N, N - 9, 0);
        compare(first, N, N - 9, N - 8);
        compare(first, N, N - 9, N);
    }
    x[5] = -1;
    CHECK(!all_natural(x, N));
    return 0;
}
