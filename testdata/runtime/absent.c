// targets: device
// fails: absent.c:10: in main: variable 'weights
// stdout: before
#include <stdio.h>

int main(void)
{
    double weights[8];
    printf("before");
    #pragma acc parallel loop present(weights)
    for (int i = 0; i < 8; i++)
        weights[i] = i;
    return 0;
}
