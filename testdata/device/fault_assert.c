// fails: i != 37
#include <assert.h>

int main(void) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) assert(i != 37);
    return 0;
}
