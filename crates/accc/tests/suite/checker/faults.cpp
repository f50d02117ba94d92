#include <cstdio>
#include <memory>
#include <vector>

extern "C" void use(double value);

template <class T> struct Array {
    T *values;
    int count;

    explicit Array(int count) : values(new T[count]()), count(count)
    {
        #pragma acc enter data copyin(this[0:1], values[0:count]) // clash
    }

    void fill(T value)
    {
        #pragma acc parallel loop present(values[0:count])
        for (int i = 0; i < count; i++)
            values[i] = value; // clash
    }
};

template <class Body> void for_each(int count, Body body)
{
    #pragma acc parallel loop
    for (int i = 0; i < count; i++)
        body(i);
}

struct Ramp {
    double slope = 1;

    void apply(double *values) const
    {
        #pragma acc parallel loop present(this) copyout(values[0:4])
        for (int i = 0; i < 4; i++)
            values[i] = i * slope; // fault: stale-device-read reads `*this` (as `this->slope`)
    }

    void enter() const
    {
        #pragma acc enter data copyin(this)
    }
};

static void names_of_objects()
{
    static Ramp ramp;
    double values[4], sum = 0;
    ramp.enter();
    ramp.slope = 2; // clash
    ramp.apply(values);
    for_each(4, [&](int i) { sum += i; }); // fault: race a kernel reads `sum`, which
}

int main()
{
    auto array = std::make_shared<Array<float>>(10);
    array->fill(2);
    use(array->values[4]); // fault: stale-host-read and a dot for `this->`
    delete[] array->values; // fault: freed-while-present still on the device
    Array<float> *whole = array.get();
    #pragma acc exit data delete(whole[0:1])

    std::vector<double> list(10, 1);
    double *data = list.data();
    #pragma acc parallel loop copyin(data[0:10])
    for (int i = 1; i < 10; i++)
        data[i] += data[i - 1]; // fault: race reads `data[1]`
    use(list.back()); // fault: stale-host-read `data[9]`
    names_of_objects();
    std::puts("finished");
}
