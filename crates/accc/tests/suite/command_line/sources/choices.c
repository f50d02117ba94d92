/* Each kernel has one array that it reads plainly, and one load that chooses between two others. */
void written(int n, int k, const float *plain, const int *in, int *out)
{
#pragma acc parallel loop present(plain[0:n], in[0:n * k], out[0:n * k])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < k; j++)
            out[i + j * n] = plain[i] + (j % 3 ? out[i] : in[i + j * n]);
}

void unwritten(int n, const float *plain, const short *left, const short *right, int *out)
{
#pragma acc parallel loop present(plain[0:n], left[0:2 * n], right[0:n], out[0:n])
    for (int i = 0; i < n; i++)
        out[i] = plain[i] > 0 ? left[2 * i] : right[i];
}
