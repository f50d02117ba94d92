// Members attach to their parent whatever the order of the clauses, and copies spare the pointers.
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

struct vector {
    int n;
    double *values;
    int calls;
};

static void twice(struct vector *v)
{
    #pragma acc parallel loop present(v[0:1])
    for (int i = 0; i < v->n; i++)
        v->values[i] *= 2;
}

int main(void)
{
    double values[5] = {1, 2, 3, 4, 5};
    struct vector v = {5, values, 0};
    #pragma acc data copy(v.values[0:5], v)
    {
        twice(&v);
        v.calls = 1;
        #pragma acc update device(v)
        twice(&v);
        #pragma acc update self(v)
        CHECK(v.values == values);
    }
    CHECK(v.values == values && v.calls == 1 && values[4] == 20);

    acc_copyin(values, sizeof values);
    acc_copyin(&v, sizeof v);
    acc_attach((void **)&v.values);
    twice(&v);
    acc_detach((void **)&v.values);
    acc_copyout(&v, sizeof v);
    acc_copyout(values, sizeof values);
    CHECK(v.values == values && values[4] == 40);
    return 0;
}
