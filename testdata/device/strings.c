// The string and memory functions.
#include <string.h>

#include "check.h"

int main(void) {
    char text[16] = "abcdef", copy[16];
    int results[6];
#pragma acc serial copy(text) copyout(copy, results)
    {
        memset(copy, 0, sizeof copy);
        memcpy(copy, text, 3);
        results[0] = strlen(copy);
        results[1] = strcmp(copy, "abc");
        results[2] = strcmp(copy, text);
        results[3] = strcmp("\xe9", copy);
        results[4] = memcmp(copy, text, 3);
        results[5] = memcmp(text, copy, 4);
        memmove(text + 2, text, 6);
        memmove(text, text + 1, 3);
    }
    CHECK(!strcmp(copy, "abc") && !strcmp(text, "babbcdef"));
    CHECK(results[0] == 3 && results[1] == 0 && results[2] < 0 && results[3] > 0);
    CHECK(results[4] == 0 && results[5] > 0);
    return 0;
}
