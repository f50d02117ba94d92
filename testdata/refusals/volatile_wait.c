// A loop may not wait on a `volatile` object, which device code reads as a plain one.
void waits(volatile int *ready, int *a)
{
    #pragma acc serial copy(ready[0:1], a[0:1])
    while (!ready[0]) // error: the `volatile` object `ready[0]`
        a[0]++;
}

void only_reads(volatile int *ready, int *a)
{
    #pragma acc serial copy(ready[0:1], a[0:1])
    for (int i = 0; i < 4; i++)
        a[0] += ready[0];
}
