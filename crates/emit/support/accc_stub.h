/* What every launch stub includes. */
#pragma once

#include "accc_abi.h"
#include "accc_cpu.h"
#include "accc_geometry.h"

int omp_get_max_threads(void);

static inline int accc_on_device(const accc_site *site)
{
    return accc_rt_target(site) & (ACCC_TARGET_GPU | ACCC_TARGET_EMULATE);
}

/* A region that `if` keeps off the device runs on the thread that met it. */
static inline long accc_cores(const accc_site *site, int is_enabled)
{
    if (!is_enabled || accc_on_device(site))
        return 1;
    unsigned asked = accc_rt_cpu_threads();
    return asked ? asked : omp_get_max_threads();
}

/* Stands in for a member that is reached through a null pointer, which the region cannot read. */
static const accc_complex_extended accc_nothing;

/* Whether two items are known to lie in different allocations. An absent one lies nowhere. */
static inline int accc_apart(const accc_item *first, const accc_item *second)
{
    return !first->device || !second->device ||
           (first->allocation && second->allocation && first->allocation != second->allocation);
}

/* Places a file in read-only data, followed by a zero byte. */
#define ACCC_EMBED(name, path)                                                                     \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin " path "\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))
