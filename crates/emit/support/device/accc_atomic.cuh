// Relaxed atomic operations on any scalar. Those that write give the old value.
//
// An operation uses the hardware's instruction if there is one, compare-and-swap if the scalar
// lies within a word, and otherwise a lock. A thread's own memory takes no atomic instruction, and
// needs none.
#ifndef ACCC_ATOMIC_CUH
#define ACCC_ATOMIC_CUH

#include "accc_math.cuh"

// The word that holds a T.
template <class T>
using accc_word = typename accc_choose<(sizeof(T) > 4), unsigned long long, unsigned>::type;

template <class T, class Change> ACCC_INLINE T accc_update_word(T *place, Change change) {
    using Word = accc_word<T>;
    unsigned offset = sizeof(T) < sizeof(Word) ? (unsigned long)place % sizeof(Word) : 0;
    Word *word = (Word *)((char *)place - offset);
    Word mask = ~(Word)0 >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
    for (Word seen = *(volatile Word *)word;;) {
        T old = accc_bit_cast<T>(seen >> 8 * offset);
        Word next = (seen & ~mask) | accc_bit_cast<Word>((T)change(old)) << 8 * offset;
        if (next == seen) return old;
        Word found = accc_compare_and_swap(word, seen, next);
        if (found == seen) return old;
        seen = found;
    }
}

template <class T, class Change> ACCC_INLINE T accc_update_locked(T *place, Change change) {
    constexpr int lock_count = 1024;
    unsigned *lock = &accc_locks<lock_count>[(unsigned long)place / sizeof(T) % lock_count];
    while (accc_compare_and_swap(lock, 0u, 1u)) {}
    accc_fence();
    T old = *place;
    *place = change(old);
    accc_fence();
    *(volatile unsigned *)lock = 0;
    return old;
}

// Stores `change(old)`. It may call `change` more than once.
template <class T, class Change> ACCC_INLINE T accc_atomic_update(T *pointer, Change change) {
    T *place = &ACCC_AT(pointer, 0);
    if (accc_is_local(place)) {
        T old = *place;
        *place = change(old);
        return old;
    }
    if constexpr (sizeof(T) > 8) return accc_update_locked(place, change);
    else if constexpr (alignof(T) == sizeof(T)) return accc_update_word(place, change);
    // A complex float may straddle two words.
    else if ((unsigned long)place % sizeof(T)) return accc_update_locked(place, change);
    else return accc_update_word(place, change);
}

template <class T> ACCC_INLINE T accc_atomic_load(const T *place) {
    // A word is not written when it does not change.
    return accc_atomic_update((T *)place, [](T old) { return old; });
}

#if ACCC_EMULATED
#define ACCC_TRY_INSTRUCTION(applies, instruction, As)
#else
#define ACCC_TRY_INSTRUCTION(applies, instruction, As)                                             \
    if constexpr (applies)                                                                         \
        if (!accc_is_local(place))                                                                 \
            return accc_bit_cast<T>(instruction((As *)place, accc_bit_cast<As>(value)));
#endif

template <class T> struct accc_fills_word {
    enum : bool { value = (sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T) };
    enum : bool { as_integer = value && accc_is_integer<T>::value };
};

// The type as which the hardware orders an integer T.
template <class T>
using accc_ordered_word =
    typename accc_choose<((T)-1 > 0), accc_word<T>,
                         typename accc_choose<(sizeof(T) > 4), long long, int>::type>::type;

template <class T> ACCC_INLINE T accc_atomic_exchange(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::value, atomicExch, accc_word<T>)
    return accc_atomic_update(place, [=](T) { return value; });
}

template <class T> ACCC_INLINE T accc_atomic_add(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicAdd, accc_word<T>)
    ACCC_TRY_INSTRUCTION((accc_same<T, double>::value), atomicAdd, T)
    // The float instruction flushes subnormals to zero. An addend this large neither feels a
    // subnormal nor leaves one.
    if constexpr (accc_same<T, float>::value)
        if (accc_fabsf(value) >= 0x1p-100f) {
            ACCC_TRY_INSTRUCTION(true, atomicAdd, T)
        }
    return accc_atomic_update(place, [=](T old) { return old + value; });
}

template <class T> ACCC_INLINE T *accc_atomic_add(T **place, long elements) {
    return (T *)accc_atomic_add((long *)place, elements * (long)sizeof(T));
}

template <class T> ACCC_INLINE T accc_atomic_min(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicMin, accc_ordered_word<T>)
    return accc_atomic_update(place, [=](T old) { return accc_min(old, value); });
}

template <class T> ACCC_INLINE T accc_atomic_max(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicMax, accc_ordered_word<T>)
    return accc_atomic_update(place, [=](T old) { return accc_max(old, value); });
}

template <class T> ACCC_INLINE T accc_atomic_and(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicAnd, accc_word<T>)
    return accc_atomic_update(place, [=](T old) { return old & value; });
}

template <class T> ACCC_INLINE T accc_atomic_or(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicOr, accc_word<T>)
    return accc_atomic_update(place, [=](T old) { return old | value; });
}

template <class T> ACCC_INLINE T accc_atomic_xor(T *place, accc_as<T> value) {
    ACCC_TRY_INSTRUCTION(accc_fills_word<T>::as_integer, atomicXor, accc_word<T>)
    return accc_atomic_update(place, [=](T old) { return old ^ value; });
}

#endif
