#pragma acc wait // error: must stand among the statements of a function
#pragma acc routine seq
int not_a_function; // error: `not_a_function` is not one
#pragma acc routine(missing) seq // error: `missing` is undeclared

void misplaced(int *a, int n)
{
#pragma acc parallel
    {
#pragma acc kernels // error: `kernels` is not allowed inside a compute region
        a[0] = 1;
    }
#pragma acc serial
    {
#pragma acc update self(n) // error: `update` is not allowed inside a compute region
    }
    if (n)
#pragma acc wait // error: put it in braces
    n++;
#pragma acc data copy(n) // error: `data` must be followed by a statement
    int declared = 0;
#pragma acc parallel loop // error: must be followed by a `for` loop
    while (n) n--;
#pragma acc parallel loop
    for (int i = 1; i < n; i *= 2) a[i] = 0; // error: cannot be counted
#pragma acc parallel loop
    for (int i = 0; i < n; i++) a[i++] = 0; // error: its body may change the index
#pragma acc parallel loop
    for (int i = 0; i * i < n; i++) a[i] = 0; // error: must compare the index with a bound
#pragma acc atomic
    a[0] = a[1] + declared; // error: `atomic update` needs a statement of the form
#pragma acc kernels // error: `kernels` must be followed by a statement
}
