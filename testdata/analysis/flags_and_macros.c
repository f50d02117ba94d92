// A flag that is only ever set, and a maximum by a statement expression, leave a loop parallel.
// minfo: Generating implicit reduction(max:greatest)
// no-minfo: for found
// no-minfo: for in_row
// minfo: Scalar last value needed after loop for mixed
#include "check.h"

#define MAX(x, y) ({ __typeof__(x) x_ = (x); __typeof__(y) y_ = (y); x_ > y_ ? x_ : y_; })

enum { N = 70, M = 300 };
static double a[N][M];
static int rows[N];

int main(void)
{
    int found = 0, missing = 0, mixed = 0;
    double greatest = 0;
    for (int i = 0; i < N; i += 3)
        a[i][4 * i] = i + 1;
    #pragma acc kernels
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            greatest = MAX(greatest, a[i][j]);
            if (a[i][j] > 60)
                found = 1;
            if (a[i][j] < 0)
                missing = 1;
        }
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        int in_row = 0;
        for (int j = 0; j < M; j++)
            if (a[i][j] > 0)
                in_row = 1;
        rows[i] = in_row;
    }
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        if (i == 3)
            mixed = 2;
        if (i == 40)
            mixed = 1;
    }
    CHECK(greatest == 70 && found && !missing && mixed == 1);
    for (int i = 0; i < N; i++)
        CHECK(rows[i] == (i % 3 == 0));
    return 0;
}
