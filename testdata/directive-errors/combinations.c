// Clauses that do not go on their directive, or with each other.
void f(double *a, double x, int n) {
#pragma acc parallel gang // error: the `gang` clause is not allowed on `parallel`
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc kernels reduction(+:x) // error: not allowed on `kernels`
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop if(n) if(x) // error: `if` may appear only once
  for (int i = 0; i < n; i++) a[i] = x;
#pragma acc parallel loop gang seq // error: `seq` cannot be combined with `gang`
  for (int i = 0; i < n; i++) a[i] = x;
}
