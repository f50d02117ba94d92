/* A team's fixed arrays lie in shared memory, with one team in a block or many, and the rest elsewhere. */
// minfo: CUDA shared memory used for small
// minfo: CUDA shared memory used for left,right,counts
// no-minfo: CUDA shared memory used for huge
#include "check.h"

#define GANGS 700

#pragma acc routine seq
static double mirrored(const double *row, int n, int i) { return row[n - 1 - i]; }

int main(void)
{
    static double sums[GANGS];
    int n = 1100;

#pragma acc parallel loop gang copyout(sums)
    for (int g = 0; g < GANGS; g++) {
        short small[13];
        double sum = 0;
#pragma acc loop vector
        for (int i = 0; i < 13; i++) small[i] = g + i;
#pragma acc loop vector reduction(+:sum)
        for (int i = 0; i < 13; i++) sum += small[12 - i] * i;
        sums[g] = sum;
    }
    for (int g = 0; g < GANGS; g++) CHECK(sums[g] == 78.0 * g + 286);

#pragma acc parallel loop gang copyout(sums)
    for (int g = 0; g < GANGS; g++) {
        double left[1100], right[1100], huge[5000], sum = 0;
        int counts[10];
#pragma acc loop vector
        for (int i = 0; i < 10; i++) counts[i] = 0;
#pragma acc loop vector
        for (int i = 0; i < n; i++) {
            left[i] = g + i, huge[4 * i] = 1;
#pragma acc atomic
            counts[i % 10]++;
        }
#pragma acc loop vector
        for (int i = 0; i < n; i++) right[i] = mirrored(left, n, i) + huge[4 * (n - 1 - i)];
#pragma acc loop vector reduction(+:sum)
        for (int i = 0; i < n; i++) sum += right[n - 1 - i] - left[i] + counts[i % 10];
        sums[g] = sum + right[0];
    }
    for (int g = 0; g < GANGS; g++) CHECK(sums[g] == 111.0 * n + g + n);
    return 0;
}
