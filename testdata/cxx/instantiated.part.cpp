#include "instantiated.h"

template <class T> T square(T x) { return x * x; }
template <> long square<long>(long x) { return x * x + 1; }

#pragma acc routine vector
template <class T> void fill(T *row, int count, T value)
{
    #pragma acc loop vector
    for (int i = 0; i < count; i++) row[i] = value;
}

template <class T> T Gas<T>::pressure(T density) const { return factor * density; }
template <class T> T Gas<T>::operator()(T density) const { return square(pressure(density)); }

template double square<double>(double);
template float square(float);
template void fill(int *, int, int);
template struct Gas<double>;
template double halve<double>(double);
