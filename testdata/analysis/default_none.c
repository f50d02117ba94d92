// `default(none)` asks for a clause for each array.
void scale(int n, double *named, double *forgotten)
{
    #pragma acc parallel loop default(none) firstprivate(n) copy(named[0:n])
    for (int i = 0; i < n; i++)
        named[i] *= forgotten[i]; // error: `forgotten` is in no data clause
}
