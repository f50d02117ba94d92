/* Whether a name is a type depends on the scope. */
#include "both.h"

typedef int T;
typedef long U;
struct T { T T; U U : 9; };
static int shadowing(int T) { return (T) - 1; }
static T after(T (*unused)(int T)) { return (T) - 1; }

static void compute(double *out, int one)
{
    struct T s = {.T = 4};
    T * p = &one;

    PUT((T) - 2.5); PUT((U) * p); PUT(s.T); PUT(shadowing(5)); PUT(after(0));
    { int T = 3; PUT((T) - 2.5); T * one; PUT(sizeof(T)); }
    { T T = 6; PUT(T * 2); }
    { unsigned U = 2; PUT((U) & one); }
    for (char U = 0; U < 1; U++) PUT(sizeof(U));
    PUT(sizeof(U));
    { enum { T = 8 }; PUT((T) + 1); }
    { typedef char one; PUT(sizeof(one)); }
    goto T;
T:  PUT((T)+1.5);
}
