/* Literals, promotions and conversions. */
#include "both.h"
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum colour { RED, GREEN = 5, BLUE, BELOW = -2 };
enum wide { FAR = 1L << 40 };
enum __attribute__((packed)) small { TINY = 200 };
typedef int word __attribute__((mode(DI)));
#define KIND(x) _Generic((x), char: 1, signed char: 2, int: 3, unsigned: 4, long: 5, long long: 6, \
                         unsigned long: 7, float: 8, const char *: 9, char *: 10, default: 0)

static void compute(double *out, int one)
{
    unsigned char byte = 250 + one;
    signed char negative = -one;
    unsigned short half = 65535;
    unsigned all = -one;
    bool flag = 256 * one;
    __int128 big = (__int128)one << 100;
    enum colour colour = BLUE;

    PUT(byte + 10); PUT(byte += 10); PUT(negative >> 1); PUT(half * 2); PUT(~half); PUT(-all);
    PUT(all > 0); PUT(-one < 1u); PUT(-1L < all); PUT(all / 2); PUT(-7 / (one + 1)); PUT(-7 % (one + 1));
    PUT(flag); PUT(flag++); PUT(flag); PUT(flag -= 1); PUT((bool)0.25); PUT(!one); PUT((one > 0) + (one > -1));
    PUT(big / ((__int128)1 << 90)); PUT((unsigned __int128)-one >> 120);
    PUT(colour); PUT(BELOW); PUT(FAR); PUT(sizeof(enum wide)); PUT(sizeof(enum small)); PUT(sizeof(word));
    PUT(010); PUT(0x1fu); PUT(0b101); PUT(1e-3); PUT(.5f); PUT(0.1f); PUT(0x1.8p3); PUT(0xe + 1); PUT(1.e2L);
    PUT(one-1); PUT(3 -one); PUT(1 / 3.0f); PUT(1.0L / 3); PUT(FLT_MIN); PUT(DBL_MAX); PUT(DBL_TRUE_MIN);
    PUT(INT_MIN); PUT(LLONG_MAX); PUT(UINT64_MAX); PUT((int)-2.9); PUT((uint8_t)300); PUT(16777217.0f);
    PUT('a'); PUT('\n'); PUT('\377'); PUT('\x41'); PUT('\''); PUT(L'é'); PUT("abc"[one]); PUT(sizeof "a\0b" "c");
    PUT(KIND((char)0)); PUT(KIND(negative)); PUT(KIND(+byte)); PUT(KIND(0xffffffff)); PUT(KIND(4294967295));
    PUT(KIND(1LL)); PUT(KIND(sizeof 1)); PUT(KIND(1.0f * 2)); PUT(KIND("s")); PUT(KIND((const char *)0));
    PUT(KIND(1L + 1u)); PUT(KIND(1LL + 1ul)); PUT(KIND(1 << 2L)); PUT(KIND(one ? 1 : 2u));
    PUT(_Alignof(long double)); PUT(sizeof(one < 2)); PUT(sizeof one++); PUT(one);
    half <<= 3; PUT(half);
    one *= 2.6; PUT(one);
}
