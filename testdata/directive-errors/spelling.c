// A mistyped directive or clause is an error that offers the nearest name.
void f(double *a, double x, int n) {
#pragma acc paralel loop // error: unknown directive `paralel`; did you mean `parallel`?
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop copyot(a[0:n]) // error: did you mean `copyout`?
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop gang[1] // error: unexpected `[` after `gang`
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop copy(a[0:n) // error: this `[` in `copy` is never closed
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop copy() // error: expected an argument of `copy`
  for (int i = 0; i < n; i++) a[i] = x;
}
