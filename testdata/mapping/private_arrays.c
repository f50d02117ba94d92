// Private arrays on a thread's stack, in the launch's workspace and on the device's heap.
#include "check.h"

#define N 150

#pragma acc routine seq
static int sum_of_squares(int count)
{
    int squares[count + 1], sum = 0;
    for (int k = 0; k <= count; k++)
        squares[k] = k * k;
    for (int k = count; k >= 0; k--)
        sum += squares[k];
    return sum;
}

int main(void)
{
    int length = 23, out[N], small[4] = {1, 2, 3, 4}, large[5000], sized[length], *pointer = sized;

    #pragma acc parallel loop private(large, sized) firstprivate(length) copyout(out)
    for (int i = 0; i < N; i++) {
        int own[length];
        large[0] = own[0] = sized[0] = i;
        #pragma acc loop seq
        for (int k = 1; k < length; k++)
            large[200 * k] = own[k] = sized[k] = own[k - 1] + 1;
        out[i] = large[200 * (length - 1)] + own[length - 1] + sized[length - 1] + sum_of_squares(i % 5);
    }
    int squares[] = {0, 1, 5, 14, 30};
    for (int i = 0; i < N; i++)
        CHECK(out[i] == 3 * (i + 22) + squares[i % 5]);

    for (int k = 0; k < length; k++)
        sized[k] = k;
    #pragma acc parallel loop firstprivate(small, pointer[10:5]) copyout(out)
    for (int i = 0; i < N; i++)
        out[i] = small[i % 4] + pointer[10 + i % 5];
    for (int i = 0; i < N; i++)
        CHECK(out[i] == i % 4 + 1 + 10 + i % 5);

    #pragma acc parallel private(small) copyout(out)
    {
        #pragma acc loop collapse(2)
        for (int i = 0; i < N / 10; i++) // warning: privatization of array small
            for (int j = 0; j < 10; j++) { // warning: privatization of array small
                small[0] = i, small[1] = j;
                out[10 * i + j] = 10 * small[j < 0] + small[j >= 0];
            }
    }
    for (int i = 0; i < N; i++)
        CHECK(out[i] == i);

    #pragma acc serial firstprivate(small, pointer[10:5]) copyout(out[0:1])
    {
        small[1] += 10;
        pointer[14] += 100;
        out[0] = small[1] + pointer[14];
    }
    CHECK(out[0] == 126 && small[1] == 2 && sized[14] == 14);
    return 0;
}
