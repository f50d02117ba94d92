// Atomic updates of every integer width, on neighbours that share a word.
#include "check.h"

#define CHECK_TYPE(T)                                                                              \
    {                                                                                              \
        T cell[8] = {0, 100, -1, 0, 5, 1, 7, 9};                                                   \
        T seen[100];                                                                               \
        _Pragma("acc parallel loop copy(cell) copyout(seen)")                                      \
        for (int i = 0; i < 100; i++) {                                                            \
            _Pragma("acc atomic capture") seen[i] = cell[0]++;                                     \
            _Pragma("acc atomic update") cell[1] -= 1;                                             \
            _Pragma("acc atomic update") cell[2] &= (T)~(1 << i % 4);                              \
            _Pragma("acc atomic update") cell[3] |= (T)(1 << i % 6);                               \
            _Pragma("acc atomic update") cell[4] ^= (T)(i + 1);                                    \
            _Pragma("acc atomic update") cell[5] *= (T)(i % 25 ? 1 : 3);                           \
            _Pragma("acc atomic write") cell[6] = 42;                                              \
        }                                                                                          \
        CHECK(cell[0] == 100 && cell[1] == 0 && cell[2] == (T)~15 && cell[3] == 63);               \
        CHECK(cell[4] == (5 ^ 100) && cell[5] == 81 && cell[6] == 42 && cell[7] == 9);             \
        int drawn[100] = {0};                                                                      \
        for (int i = 0; i < 100; i++) CHECK(!drawn[(int)seen[i]]++);                               \
    }

int main(void) {
    CHECK_TYPE(signed char)
    CHECK_TYPE(unsigned char)
    CHECK_TYPE(short)
    CHECK_TYPE(unsigned short)
    CHECK_TYPE(int)
    CHECK_TYPE(unsigned)
    CHECK_TYPE(long)
    CHECK_TYPE(unsigned long long)
    CHECK_TYPE(__int128)
    return 0;
}
