/* Side effects happen once, in order, and only where C says so. */
#include "both.h"

#define LARGER(a, b) ({ __auto_type first = (a); typeof(b) second = (b); first > second ? first : second; })

static int next(int *counter) { return ++*counter; }
static void bump(int *counter) { *counter += 10; }

static void compute(double *out, int one)
{
    int k = 0, calls = 0, a[6] = {0}, x, y, *p = a;

    a[k++] = 5; a[++k] = 6; PUT(k); PUT(a[0]); PUT(a[2]);
    a[next(&calls)] += 3; PUT(calls); PUT(a[1]);
    a[next(&calls)]++; PUT(calls); PUT(a[2]);
    x = y = one + 2.5; PUT(x + y);
    PUT(!one && k++); PUT(k); PUT(one && k++); PUT(k); PUT(one || k++); PUT(!one || k++); PUT(k);
    PUT(one ? x++ : y++); PUT(x); PUT(y);
    PUT((x = 7, x + 1)); PUT(k-- ?: 9); PUT(k); PUT((one - 1) ?: 9);
    one ? bump(&calls) : (void)0; PUT(calls);
    one && next(&calls); (void)(next(&calls) + 1); !one && next(&calls); PUT(calls);
    calls += next(&calls); PUT(calls);
    PUT(LARGER(k++, LARGER(one, 2))); PUT(k);
    *p++ = 40; PUT(*p++); PUT(*--p); PUT(p - a); PUT(a[0]);
    PUT(0 && k++); PUT(1 ? 3 : k++); PUT(k);
    while (k--) x++;
    PUT(x); PUT(k);
    PUT(__builtin_expect(one, 0)); PUT(__builtin_choose_expr(sizeof(int) == 4, 1, 2.5));
}
