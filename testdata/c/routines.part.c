#pragma acc routine seq
double cube(double x) { return x * x * x; }

int halve(int n) { return n / 2; }
#pragma acc routine(halve) seq
