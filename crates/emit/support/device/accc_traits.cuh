// What templates need to know about types, in place of <type_traits>.
// Answers are enumerators because NVRTC gives every static member storage on the device.
#ifndef ACCC_TRAITS_CUH
#define ACCC_TRAITS_CUH

template <class A, class B> struct accc_same { enum : bool { value = false }; };
template <class A> struct accc_same<A, A> { enum : bool { value = true }; };

template <class T, class... Choices> struct accc_one_of {
    enum : bool { value = (accc_same<T, Choices>::value || ...) };
};

// Leaves out bool, whose conversions and arithmetic differ.
template <class T>
using accc_is_integer =
    accc_one_of<T, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                unsigned long, long long, unsigned long long, __int128, unsigned __int128>;

template <bool condition, class Then, class Else> struct accc_choose { using type = Then; };
template <class Then, class Else> struct accc_choose<false, Then, Else> { using type = Else; };

template <bool condition> struct accc_require {};
template <> struct accc_require<true> { using type = int; };

// A parameter of this type is converted to T and takes no part in deducing it.
template <class T> using accc_as = typename accc_choose<true, T, void>::type;

// The leading bytes of `from`, padded with zeros.
template <class To, class From> ACCC_INLINE To accc_bit_cast(const From &from) {
    To to{};
    ACCC_NATIVE(memcpy)(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

#endif
