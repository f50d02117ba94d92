// Whatever might observe the device ends a span, so the construct before it waits.
// targets: device
// env: NV_ACC_NOTIFY=4
// stderr: function=before_clock line=
// stderr: function=before_pointer line=
// stderr: function=before_member line=
// stderr: function=before_weak line=
// stderr: function=before_volatile line=
// stderr: function=before_typedef line=
// stderr: function=before_atomic line=
// stderr: function=before_directive line=
// stderr: function=before_asm line=
// stderr: function=before_clause line=
// stderr: function=before_cleanup line=
// stderr: function=before_openmp line=
// stderr: function=before_deviceptr line=
// no-stderr: function=before_nothing line=
#include <time.h>
#include "check.h"

static int count, plain, *nowhere;
typedef volatile int flag;
static struct { flag raised; void (*exp)(void); } state;
static volatile int *shared = &plain;
static _Atomic int ticket;

static void nothing(void) {}
static long now(void) { return clock(); }
static void (*hook)(void) = nothing;
__attribute__((weak)) void replaceable(void) {}
static void tidy(int *unused) { (void)unused; now(); }
static void scoped(void) { int it __attribute__((cleanup(tidy))) = 0; }
static void barrier(void)
{
    #pragma omp barrier
}
static void device_pointer(void)
{
    #pragma acc data deviceptr(nowhere)
    {}
}

#define COUNT _Pragma("acc serial present(count)") count++;
#define BEFORE(name, ...) \
    static void before_##name(void) { COUNT } \
    static void try_##name(void) { before_##name(); __VA_ARGS__; last(); }

static void last(void) { COUNT }

BEFORE(nothing, nothing())
BEFORE(clock, now())
BEFORE(pointer, (*hook)())
BEFORE(member, state.exp())
BEFORE(weak, replaceable())
BEFORE(volatile, plain = *shared)
BEFORE(typedef, state.raised = 1)
BEFORE(atomic, ticket++)
BEFORE(directive, _Pragma("acc atomic") plain++)
BEFORE(asm, __asm__ volatile(""))
BEFORE(clause, _Pragma("acc data present(count) if(now() >= 0)") {})
BEFORE(cleanup, scoped())
BEFORE(openmp, barrier())
BEFORE(deviceptr, device_pointer())

int main(void)
{
    void (*tries[])(void) = {
        try_nothing, try_clock, try_pointer, try_member, try_weak, try_volatile, try_typedef,
        try_atomic, try_directive, try_asm, try_clause, try_cleanup, try_openmp, try_deviceptr,
    };
    state.exp = nothing;
    #pragma acc data copy(count)
    for (int i = 0; i < 14; i++)
        tries[i]();
    CHECK(count == 28);
    return 0;
}
