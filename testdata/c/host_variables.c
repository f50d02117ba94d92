/* Regions reach variables of every storage class, under any name that C allows. */
#include "check.h"
#include <openacc.h>

extern double later[];
static struct { int count; } state = {3};
static __thread int per_thread = 2;
struct empty {};
struct clash { int bits0; unsigned flag : 1; union { int anonymous2; }; int anonymous1, class, new; };

static void shadowed(int n, double a[n])
{
    double row[2] = {5, 6}, *window = row;
    volatile int step = 1;
    {
        int n = 1, größe = 4, this = 7, threadIdx = 1;
#pragma acc parallel loop copy(a[0:größe]) firstprivate(window[0:2])
        for (int i = 0; i < größe; i++) a[i] = n + this + threadIdx * step + window[i % 2];
    }
}

int main(void)
{
    static const short table[] = {1, 2, 3, 4};
    struct clash clash = {1, 1, {2}, 3, 4, 5};
    struct empty nothing;
    int where = -1;
    double a[4];

#pragma acc kernels copy(later)
    for (int i = 0; i < 4; i++) {
        static const int offsets[2] = {10, 20};
        struct empty copy = nothing;
        later[i] = table[i] * state.count + per_thread + offsets[i % 2] + sizeof copy;
    }
    CHECK(later[0] == 15 && later[3] == 34);
    shadowed(4, a);
    CHECK(a[0] == 14 && a[3] == 15);
#pragma acc serial copy(clash, where)
    {
        clash.new += clash.bits0 + clash.flag + clash.anonymous2 + clash.anonymous1 + clash.class;
        where = acc_on_device(acc_device_host) + acc_on_device(acc_device_not_host);
    }
    CHECK(clash.new == 16 && where == 1);
    return 0;
}

double later[4];
