// Private scalars, reductions, carried scalars, and values that are read after their loop.
// minfo: Generating implicit reduction(+:sum)
// minfo: Generating implicit reduction(max:largest)
// minfo: Generating implicit reduction(min:smallest)
// minfo: Generating implicit reduction(max:peak)
// minfo: Generating implicit reduction(&&:all_small)
// minfo: Generating implicit reduction(^:parity)
// minfo: Loop carried scalar dependence for smoothed
// minfo: Loop carried scalar dependence for truncated
// minfo: Scalar last value needed after loop for position
// no-minfo: for last
// no-minfo: for temporary
// no-minfo: live-out
#include <math.h>
#include "check.h"

enum { N = 500 };
static double x[N], y[N];
static int grid[20][30];

static void reductions(void)
{
    double sum = 1, largest = -1, peak = -1;
    float smallest = 1e9f;
    int all_small = 1, parity = 0;
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        sum = sum + x[i] - 1;
        largest = fmax(largest, x[i]);
        smallest = x[i] < smallest ? x[i] : smallest;
        if (x[i] > peak)
            peak = x[i];
        all_small = all_small && x[i] < 400;
        parity ^= i + 1;
    }
    CHECK(sum == 1 + N * (N - 1) / 2 - N && largest == N - 1 && smallest == 0 && peak == N - 1);
    CHECK(!all_small && parity == N);
}

static void carried(void)
{
    double smoothed = 0;
    int truncated = 0, position = -1;
    #pragma acc kernels
    {
        for (int i = 0; i < N; i++)
            smoothed = smoothed / 2 + 1;
        for (int i = 0; i < N; i++)
            truncated += i % 2 ? -0.5 : 1.5;
        for (int i = 0; i < N; i++)
            if (x[i] < 77)
                position = i;
    }
    CHECK(smoothed == 2 && truncated == 0 && position == 76);
}

static void last_values(int rows, int columns)
{
    int i = -1, j = -1, last = -1;
    double temporary;
    #pragma acc kernels
    for (i = 0; i < rows; i++)
        for (j = 0; j < columns; j += 2) {
            temporary = i * 100;
            last = temporary + j;
            grid[i][j] += last;
        }
    CHECK(i == rows && j == (rows ? columns : -1));
    CHECK(last == (rows && columns ? (rows - 1) * 100 + columns - 2 : -1));
}

static void last_value_of_marked_loop(void)
{
    double last = 0;
    #pragma acc parallel loop gang vector copy(last)
    for (int i = 0; i < N; i++) {
        last = x[i] * 2;
        y[i] += last;
    }
    CHECK(last == 2 * (N - 1));
    for (int i = 0; i < N; i++)
        CHECK(y[i] == 2 * i);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = i;
    reductions();
    carried();
    last_values(0, 30);
    last_values(20, 0);
    last_values(20, 30);
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 30; j++)
            CHECK(grid[i][j] == (j % 2 ? 0 : i * 100 + j));
    last_value_of_marked_loop();
    return 0;
}
