// Regions in which the number of gangs shows.
#include "check.h"

int main(void)
{
    int gangs = 7, count = 100, hits = 0, a[300];
    #pragma acc parallel num_gangs(gangs) reduction(+:count)
    count += 2;
    CHECK(count == 114);

    #pragma acc parallel num_gangs(5) vector_length(64) copy(hits) copyout(a)
    {
        #pragma acc atomic
        hits++;
        #pragma acc loop gang vector
        for (int i = 0; i < 300; i++)
            a[i] = i;
    }
    CHECK(hits == 5);
    for (int i = 0; i < 300; i++)
        CHECK(a[i] == i);

    // Each gang adds up its own iterations, then contributes once.
    long total = 0;
    #pragma acc parallel num_gangs(4) copy(total) copyin(a)
    {
        long mine = 0;
        #pragma acc loop gang
        for (int i = 0; i < 300; i++)
            mine += a[i];
        #pragma acc atomic
        total += mine;
    }
    CHECK(total == 299 * 150);

    int table[40], sums[60], largest = -1;
    for (int k = 0; k < 40; k++)
        table[k] = k;
    #pragma acc parallel firstprivate(table) copyout(sums)
    {
        #pragma acc loop gang reduction(max:largest)
        for (int i = 0; i < 60; i++) {
            int sum = 0;
            #pragma acc loop vector
            for (int k = 0; k < 20; k++)
                table[k] = i * table[k + 20];
            #pragma acc loop vector reduction(+:sum)
            for (int k = 0; k < 40; k++)
                sum += table[k];
            sums[i] = sum;
            largest = sum > largest ? sum : largest;
        }
    }
    for (int i = 0; i < 60; i++)
        CHECK(sums[i] == (i + 1) * 590);
    CHECK(largest == 60 * 590 && table[3] == 3);

    // One gang: each vector loop sees all that the one before it wrote.
    int b[300];
    #pragma acc parallel num_gangs(1) copyin(a) copyout(b)
    {
        int sum = 0;
        #pragma acc loop vector reduction(+:sum)
        for (int i = 0; i < 300; i++)
            sum += a[i] += 1;
        #pragma acc loop vector
        for (int i = 0; i < 300; i++)
            b[i] = a[299 - i] + sum;
    }
    for (int i = 0; i < 300; i++)
        CHECK(b[i] == 300 - i + 301 * 150);

    // With no num_gangs, the construct's reduction counts its statements once.
    int product = 3;
    #pragma acc parallel reduction(*:product)
    {
        product *= 5;
        #pragma acc loop
        for (int i = 0; i < 10; i++)
            product *= 2;
    }
    CHECK(product == 15 * 1024);
    return 0;
}
