void clear(int *a, int n)
{
#pragma acc paralel loop // error: unknown directive `paralel`
    for (int i = 0; i < n; i++) a[i] = 0;
}
