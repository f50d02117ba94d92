#include <stdio.h>

#ifdef __cplusplus
extern "C"
#endif
void fill(int n, double *a);

int main(void)
{
    double a[10];
    fill(10, a);
    printf("last %g\n", a[9]);
    return 0;
}
