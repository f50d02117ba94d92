#include "both.h"

static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

static int classify(int n)
{
    int result = 0;
    switch (n) {
        int late;
    case -1: return 100;
    case 0: result++;
    case 1: result += 2; break;
    default: late = 4; result += late;
    case 5 ... 7: switch (n) { case 6: result += 50; break; } result += 8;
    }
    return result;
}

static int unrolled(int count)
{
    int total = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { total += 1;
    case 2:      total += 10;
    case 1:      total += 100;
            } while (--rounds > 0);
    }
    return total;
}

static void compute(double *out, int one)
{
    int i, j, n = 10 * one, sum = 0;
    unsigned char ring;
    unsigned u;

    for (i = -1; i < 9; i++) PUT(classify(i));
    PUT(factorial(n)); PUT(unrolled(7 * one)); PUT(unrolled(5 * one));
    for (i = 0; i < n; i++) { if (i % 2) continue; if (i > 6) break; sum += i; }
    PUT(sum); PUT(i);
    for (i = 0, j = n; i < j; i++, j--) sum += j - i;
    PUT(sum); PUT(i); PUT(j);
    for (j = 3, i = j, j = 0; i < n; j += i, i += 2) continue;
    PUT(j); PUT(i);
    for (i = 0; i < n; i++, j += i) ;
    PUT(j);
    for (i = 0; i < n; i++) i += 2;
    PUT(i);
    for (i = 0; i < n; i++) n--;
    PUT(i);
    for (; i < 20; i++) sum++;
    for (i = i - 3; 25 > i; i = 2 + i) sum++;
    PUT(sum); PUT(i);
    for (ring = 250; ring != 4; ring++) sum++;
    for (u = 5; u < 6; u--) sum++;
    for (u = 5; u; u--) sum++;
    for (i = 0; i < 2.5; i++) sum++;
    for (i = 0; i + 1 < n; i++) sum++;
    PUT(sum); PUT(i);
    i = 0;
    do { if (++i == 2) continue; if (i == 5) break; sum += i; } while (i < 9);
    do { if (one) break; sum = 0; } while (0);
    PUT(sum);
    i = 4;
    goto inside;
    for (i = 0; i < 7; i++) { sum += 100; inside: sum += i; }
    PUT(sum);
again:
    if (++i < 12) goto again;
    for (;;) for (j = 0; ; j++) if (j == 3) goto done;
done:
    PUT(i); PUT(j);
}
