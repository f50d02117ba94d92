// Every operator, on narrow and wide types, at each level.
#include "check.h"
#include <complex.h>
#include <stdbool.h>

#define PRAGMA(text) _Pragma(#text)

#define AGREES(type, first, op, update)                                                            \
    do {                                                                                           \
        type x = first;                                                                            \
        for (int i = 0; i < n; i++)                                                                \
            update;                                                                                \
        type expected = x;                                                                         \
        x = first;                                                                                 \
        PRAGMA(acc parallel loop reduction(op:x))                                                  \
        for (int i = 0; i < n; i++)                                                                \
            update;                                                                                \
        CHECK(x == expected);                                                                      \
    } while (0)

static void operators(int n)
{
    AGREES(unsigned char, 3, +, x += i);
    AGREES(unsigned long, 5, *, x *= 2 * i + 1);
    AGREES(short, -32000, max, x = x > -i - 9 ? x : -i - 9);
    AGREES(unsigned, 4000000000u, min, x = x < 3000000000u - i ? x : 3000000000u - i);
    AGREES(float, -1e30f, max, x = x > -1.0f - i ? x : -1.0f - i);
    AGREES(int, -1, &, x &= ~(1 << i % 9));
    AGREES(long, 1l << 40, |, x |= i);
    AGREES(int, 77, ^, x ^= i * 31);
    AGREES(bool, true, &&, x = x && i != 4000);
    AGREES(int, 0, ||, x = x || i == 4000);
    AGREES(double complex, 1 + 2 * I, +, x += i - I);
    AGREES(long double, 0x1p60L, +, x += i);
}

static void across_levels(int rows, int columns)
{
    long sum = 1;
    int least = 1000;
    #pragma acc parallel loop gang reduction(+:sum) reduction(min:least)
    for (int r = 0; r < rows; r++) {
        sum += 10;
        #pragma acc loop worker reduction(+:sum) reduction(min:least)
        for (int c = 0; c < columns; c++) {
            least = least < c - r ? least : c - r;
            #pragma acc loop vector reduction(+:sum)
            for (int k = 0; k < 12; k++)
                sum += k;
        }
    }
    CHECK(sum == 1 + 10 * rows + 66l * rows * columns && least == 1 - rows);
}

static void on_the_device(void)
{
    double sum = 2;
    #pragma acc data copy(sum)
    for (int round = 0; round < 3; round++) {
        #pragma acc parallel loop reduction(+:sum) async(1)
        for (int i = 0; i < 1000; i++)
            sum += 0.5;
        #pragma acc wait(1)
    }
    CHECK(sum == 1502);

    int count = 0;
    #pragma acc serial loop reduction(+:count)
    for (int i = 0; i < 10; i++)
        count += i;
    CHECK(count == 45);
}

int main(void)
{
    operators(0);
    operators(5);
    operators(20011);
    across_levels(9, 70);
    across_levels(300, 2);
    on_the_device();
    return 0;
}
