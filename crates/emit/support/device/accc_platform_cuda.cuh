// The primitives of a GPU. accc_platform_emulated.cuh gives the same names to the emulator.
#ifndef ACCC_PLATFORM_CUDA_CUH
#define ACCC_PLATFORM_CUDA_CUH

#define ACCC_KERNEL(threads, name) extern "C" __global__ void __launch_bounds__(threads) name
#define ACCC_ENTRY(name, symbol)
#define ACCC_AT(pointer, offset) ((pointer)[offset])
#define ACCC_UNROLL _Pragma("unroll")
#define ACCC_PRAGMA(text) _Pragma(#text)
#define ACCC_UNROLL_BY(count) ACCC_PRAGMA(unroll count)
#define ACCC_NO_UNROLL _Pragma("unroll 1")

#define ACCC_MEMBER __device__ __forceinline__
#define ACCC_INLINE static __device__ __forceinline__
#define ACCC_OUTLINE static inline __device__ __noinline__
// A definition that other files may have too. NVRTC ignores the attribute `weak`.
#define ACCC_WEAK __attribute__((used)) inline
// The platform's own version of a C library function.
#define ACCC_NATIVE(name) ::name
#define ACCC_NATIVE_PRINTF ::printf
#define ACCC_EMULATED 0

// GCC's spellings of the constants that have no literal, which NVRTC lacks.
#define __builtin_huge_val() __builtin_bit_cast(double, 0x7ff0000000000000ul)
#define __builtin_huge_valf() __builtin_bit_cast(float, 0x7f800000u)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000ul)
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000u)

ACCC_INLINE void accc_check_bytes(const void *, unsigned long) {}
ACCC_INLINE void accc_admit_shared(const void *, unsigned long) {}

// NVRTC moves accesses through a `restrict` pointer across barriers, unless the pointer has escaped.
ACCC_INLINE void accc_heed_barriers(const volatile void *array) { asm volatile("" ::"l"(array) : "memory"); }
ACCC_INLINE void accc_block_sync() { __syncthreads(); }
ACCC_INLINE void accc_warp_sync(unsigned mask) { __syncwarp(mask); }

// The value that `lane` passes. Every lane in `mask` must call it.
template <class T> ACCC_INLINE T accc_warp_read(unsigned mask, const T &value, unsigned lane) {
    constexpr int count = (sizeof(T) + 3) / 4;
    unsigned words[count] = {};
    ::memcpy(words, &value, sizeof(T));
    ACCC_UNROLL
    for (int i = 0; i < count; i++) words[i] = __shfl_sync(mask, words[i], lane);
    T result;
    ::memcpy(&result, words, sizeof(T));
    return result;
}

// Counts from 0 to `last` and wraps. The caller that draws `last` sees all that the others wrote.
ACCC_INLINE unsigned accc_draw_ticket(unsigned *counter, unsigned last) {
    unsigned ticket;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(counter), "r"(last)
                 : "memory");
    return ticket;
}

template <class Word> ACCC_INLINE Word accc_compare_and_swap(Word *word, Word expected, Word next) {
    return atomicCAS(word, expected, next);
}

// The runtime puts the instruction in place of the comment, for a card that has it.
ACCC_INLINE void accc_await_predecessor() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#else
    asm volatile("// accc: await the predecessor" ::: "memory");
#endif
}

// As one statement, so that the compiler still sees when two divisions are the same.
ACCC_INLINE double accc___divide(double dividend, double divisor) {
    double quotient;
    asm("{ .reg .pred is_short; .reg .f64 size; .reg .b64 sign, zero;\n"
        "setp.eq.f64 is_short, %1, 0d0000000000000000; @!is_short bra whole;\n"
        "abs.f64 size, %2; setp.gt.f64 is_short, size, 0d0000000000000000; @!is_short bra whole;\n"
        "mov.b64 sign, %2; and.b64 sign, sign, 0x8000000000000000;\n"
        "mov.b64 zero, %1; xor.b64 zero, zero, sign; mov.b64 %0, zero; bra done;\n"
        "whole: div.rn.f64 %0, %1, %2;\n"
        "done: }"
        : "=d"(quotient)
        : "d"(dividend), "d"(divisor));
    return quotient;
}

// Any address will do: one that is not mapped is ignored.
ACCC_INLINE void accc___prefetch(const void *address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

ACCC_INLINE void accc_fence() { __threadfence(); }
ACCC_INLINE void accc_fence_system() { __threadfence_system(); }
ACCC_INLINE bool accc_is_local(const void *address) { return __isLocal(address); }

// A template has storage only where it is used, and linked objects share it.
template <int count> __device__ unsigned accc_locks[count];

ACCC_INLINE double accc_rsqrt(double x) { return ::rsqrt(x); }
ACCC_INLINE float accc_rsqrtf(float x) { return ::rsqrtf(x); }

ACCC_INLINE float accc_rsqrtf_of_normal(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

ACCC_INLINE int accc_popcount(unsigned bits) { return __popc(bits); }
ACCC_INLINE int accc_popcountll(unsigned long long bits) { return __popcll(bits); }
ACCC_INLINE int accc_clz(unsigned bits) { return __clz(bits); }
ACCC_INLINE int accc_clzll(unsigned long long bits) { return __clzll(bits); }
ACCC_INLINE int accc_ctz(unsigned bits) { return __clz(__brev(bits)); }
ACCC_INLINE int accc_ctzll(unsigned long long bits) { return __clzll(__brevll(bits)); }

ACCC_INLINE void *accc_heap_allocate(unsigned long bytes) { return ::malloc(bytes); }
ACCC_INLINE void accc_heap_free(void *memory) { ::free(memory); }

ACCC_INLINE void accc_abort() { __trap(); }

ACCC_INLINE void accc___assert_fail(const void *condition, const void *file, unsigned line,
                                    const void *function) {
    __assertfail((const char *)condition, (const char *)file, line, (const char *)function, 1);
}

// A failed assertion is the only way from a kernel to stderr.
ACCC_INLINE void accc_fault(const char *message) { accc___assert_fail(message, "accc", 0, "kernel"); }

#endif
