// A member that refers to a base does not tell where the derived object ends.
// targets: device
// fails: is not present on the device
template <class Derived> struct Shape {
    // Recursion keeps it from being inlined.
    double area(int depth = 2) { return depth ? area(depth - 1) : static_cast<Derived *>(this)->measure(); }
};

struct Square : Shape<Square> {
    double side = 2;
    double measure() { return side * side; }
};

struct Holder {
    Shape<Square> &shape;
};

int main() {
    Square square;
    Holder holder{square};
    double areas[4];
#pragma acc parallel loop
    for (int i = 0; i < 4; i++) areas[i] = holder.shape.area();
    return areas[0] != 4;
}
