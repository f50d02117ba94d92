#pragma acc routine seq
template <class T> T square(T x);

#pragma acc routine vector
template <class T> void fill(T *row, int count, T value);

template <class T> struct Gas {
    T factor;
    #pragma acc routine seq
    T pressure(T density) const;
    #pragma acc routine seq
    T operator()(T density) const;
};

#pragma acc routine seq
template <class T> T halve(T x) { return x / 2; }
extern template double halve<double>(double);

#pragma acc routine seq
template <class T> T negate(T x) { return -x; }
// Each file that includes this makes the instance, which g++ allows.
template int negate<int>(int);

template <> long square<long>(long x);
