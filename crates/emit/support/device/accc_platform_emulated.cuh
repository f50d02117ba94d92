// The primitives of accc_platform_cuda.cuh, for the emulated device. It runs one block at a time
// and switches threads only at barriers, so plain loads and stores are atomic.
#ifndef ACCC_PLATFORM_EMULATED_CUH
#define ACCC_PLATFORM_EMULATED_CUH

struct accc_index {
    unsigned x, y;
};

// Mirrors `Port` in the runtime's device/emulated/port.rs, which describes each member.
struct accc_emulator_port {
    accc_index thread, block, block_size, grid_size;
    unsigned long memory_start, memory_bytes;
    const unsigned short *live_bytes;
    unsigned long stack_start, stack_bytes;
    unsigned long shared_start, shared_bytes;
    void (*check_object)(const void *address, unsigned long bytes);
    void (*check_bytes)(const void *address, unsigned long bytes);
    void (*block_sync)();
    void (*warp_exchange)(unsigned mask, unsigned lane, const void *value, void *result,
                          unsigned long bytes);
    void *(*heap_allocate)(unsigned long bytes);
    void (*heap_free)(void *memory);
    void (*fault)(const char *message);
};

extern "C" accc_emulator_port accc_rt_emulator;
extern "C" int accc_host_printf(const char *format, ...) __asm__("printf");

#define threadIdx (accc_rt_emulator.thread)
#define blockIdx (accc_rt_emulator.block)
#define blockDim (accc_rt_emulator.block_size)
#define gridDim (accc_rt_emulator.grid_size)

#define __device__
#define __forceinline__ inline
#define __shared__ static

#define ACCC_KERNEL(threads, name) static void name
#define ACCC_ENTRY(name, symbol)                                                                   \
    extern "C" __attribute__((weak)) void symbol(const void *accc_arguments) {                     \
        accc_run_thread(name, (const char *)accc_arguments);                                       \
    }
#define ACCC_AT(pointer, offset) (*accc_checked((pointer) + (offset)))
#define ACCC_UNROLL
#define ACCC_UNROLL_BY(count)
#define ACCC_NO_UNROLL

// Always inlined, because a member cannot have internal linkage.
#define ACCC_MEMBER inline __attribute__((always_inline))
#define ACCC_INLINE static inline
#define ACCC_OUTLINE static inline
#define ACCC_WEAK __attribute__((weak))
#define ACCC_NATIVE(name) __builtin_##name
#define ACCC_NATIVE_PRINTF accc_host_printf
#define ACCC_EMULATED 1

template <class T> ACCC_INLINE T accc_next_argument(const char *arguments, unsigned long &end) {
    unsigned long start = (end + alignof(T) - 1) / alignof(T) * alignof(T);
    end = start + sizeof(T);
    T value;
    __builtin_memcpy(&value, arguments + start, sizeof(T));
    return value;
}

template <class... Parameters>
ACCC_INLINE void accc_run_thread(void (*kernel)(Parameters...), const char *arguments) {
    // Braces evaluate from left to right, which a call's parentheses do not.
    struct call {
        call(void (*function)(Parameters...), Parameters... values) { function(values...); }
    };
    [[maybe_unused]] unsigned long end = 0;
    call{kernel, accc_next_argument<Parameters>(arguments, end)...};
}

ACCC_INLINE void accc_fence_system() {}
ACCC_INLINE void accc_await_predecessor() {}
ACCC_INLINE bool accc_is_local(const void *address) {
    return (unsigned long)address - accc_rt_emulator.stack_start < accc_rt_emulator.stack_bytes;
}

ACCC_INLINE bool accc_is_allocated(const void *address) {
    unsigned long offset = (unsigned long)address - accc_rt_emulator.memory_start;
    return offset < accc_rt_emulator.memory_bytes &&
           offset % 256 < accc_rt_emulator.live_bytes[offset / 256];
}

template <class T> ACCC_INLINE T *accc_checked(T *object) {
    const void *address = (const void *)object;
    if (__builtin_expect(!accc_is_allocated(address) && !accc_is_local(address), 0))
        accc_rt_emulator.check_object(address, sizeof(T));
    return object;
}

// Lets the program's own subscripts reach this shared memory.
ACCC_INLINE void accc_admit_shared(const void *address, unsigned long bytes) {
    accc_rt_emulator.shared_start = (unsigned long)address, accc_rt_emulator.shared_bytes = bytes;
}

ACCC_INLINE void accc_check_bytes(const void *address, unsigned long bytes) {
    accc_rt_emulator.check_bytes(address, bytes);
}

ACCC_INLINE void accc_heed_barriers(const volatile void *array) { asm volatile("" ::"r"(array) : "memory"); }
ACCC_INLINE void accc_block_sync() { accc_rt_emulator.block_sync(); }

ACCC_INLINE void accc_warp_sync(unsigned mask) {
    accc_rt_emulator.warp_exchange(mask, __builtin_ctz(mask), nullptr, nullptr, 0);
}

template <class T> ACCC_INLINE T accc_warp_read(unsigned mask, const T &value, unsigned lane) {
    T result;
    accc_rt_emulator.warp_exchange(mask, lane, &value, &result, sizeof(T));
    return result;
}

ACCC_INLINE unsigned accc_draw_ticket(unsigned *counter, unsigned last) {
    unsigned ticket = *counter;
    *counter = ticket >= last ? 0 : ticket + 1;
    return ticket;
}

template <class Word> ACCC_INLINE Word accc_compare_and_swap(Word *word, Word expected, Word next) {
    if ((unsigned long)word % sizeof(Word)) accc_rt_emulator.fault("a misaligned atomic operation");
    Word found = *word;
    if (found == expected) *word = next;
    return found;
}

ACCC_INLINE void accc_fence() {}

template <int count> static unsigned accc_locks[count];

ACCC_INLINE double accc_rsqrt(double x) { return 1 / __builtin_sqrt(x); }
ACCC_INLINE float accc_rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
ACCC_INLINE double accc___divide(double dividend, double divisor) { return dividend / divisor; }
#define accc___prefetch(address) ((void)0)
#define accc_rsqrtf_of_normal accc_rsqrtf

ACCC_INLINE int accc_popcount(unsigned bits) { return __builtin_popcount(bits); }
ACCC_INLINE int accc_popcountll(unsigned long long bits) { return __builtin_popcountll(bits); }
ACCC_INLINE int accc_clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
ACCC_INLINE int accc_clzll(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
ACCC_INLINE int accc_ctz(unsigned bits) { return bits ? __builtin_ctz(bits) : 32; }
ACCC_INLINE int accc_ctzll(unsigned long long bits) { return bits ? __builtin_ctzll(bits) : 64; }

ACCC_INLINE void *accc_heap_allocate(unsigned long bytes) {
    return accc_rt_emulator.heap_allocate(bytes);
}

ACCC_INLINE void accc_heap_free(void *memory) { accc_rt_emulator.heap_free(memory); }

ACCC_INLINE void accc_fault(const char *message) {
    accc_rt_emulator.fault(message);
    __builtin_unreachable();
}

ACCC_INLINE void accc_abort() { accc_fault("abort was called"); }

ACCC_INLINE void accc___assert_fail(const void *condition, const void *file, unsigned line,
                                    const void *function) {
    char message[1024];
    __builtin_snprintf(message, sizeof message, "%s:%u: %s: Assertion `%s` failed",
                       (const char *)file, line, (const char *)function, (const char *)condition);
    accc_fault(message);
}

#endif
