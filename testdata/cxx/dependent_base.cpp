// A clause follows C++ in not looking for a plain name in a base class that depends on a parameter.
template <class T> struct Storage {
    T *cells;
};

template <class T> struct Field : Storage<T> {
    void upload(int n) {
#pragma acc enter data copyin(cells[0:n]) // error: write `this->cells`
    }
};
