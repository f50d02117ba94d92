void clear(int *a, int n)
{
#pragma acc loop // error: `loop` must be inside a compute region
    for (int i = 0; i < n; i++) a[i] = 0;
}
