// A loop with both kinds of directive is OpenACC's.
// flags: -fopenmp
#include "check.h"

int main(void)
{
    int a[100], sum = 0;
    #pragma omp parallel for
    #pragma acc parallel loop
    for (int i = 0; i < 100; i++)
        a[i] = i;
    #pragma omp simd reduction(+:sum)
    #pragma acc kernels
    for (int i = 0; i < 100; i++)
        sum += a[i];
    #pragma acc parallel loop
    #pragma omp parallel for
    for (int i = 0; i < 100; i++)
        a[i] += 1;
    CHECK(sum == 4950 && a[99] == 100);
    return 0;
}
