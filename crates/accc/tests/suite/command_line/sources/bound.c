void clear(int n, double *a)
{
    #pragma acc parallel loop copyin(n) copyout(a[0:n])
    for (int i = 0; i < n; i++)
        a[i] = 0;
}
