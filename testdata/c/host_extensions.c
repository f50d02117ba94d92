/* Host code may use any syntax that gcc takes, around a region. */
// flags: -O2
#include "check.h"
#include <immintrin.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>

asm(".globl marker");
_Static_assert(sizeof(int) == 4, "int");
static int first_of(int count, ...) { va_list list; va_start(list, count); count = va_arg(list, int); va_end(list); return count; }

int main(void)
{
    __label__ skip;
    void *where = &&skip;
    int nested(int x) { return x + 1; }
    int a<:4:> = <% [0] 1, 2, 3, 4 %>, n = nested(first_of(1, 3));
    const char *raw = R"(")";
    __m128d vector = _mm_set1_pd(1);
    atomic_int count = 0;

    asm volatile("" : "+r"(n));
    goto *where;
    n = 0;
skip:
    count += ({
        int total = 0;
        _Pragma("acc parallel loop copyin(a[0:nested(n - 1)]) reduction(+:total) if(vector[0] * 0.5)")
        for (int i = 0; i < n; i++) total += a[i];
        total;
    });
    CHECK(count == 10 && raw[0] == '"');
    return 0;
}
