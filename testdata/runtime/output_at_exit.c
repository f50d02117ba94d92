// Work that the program never waits for still prints.
// stdout: from the queue 42
#include <stdio.h>

int main(void)
{
    #pragma acc serial async(1)
    printf("from the queue %d\n", 42);
    return 0;
}
