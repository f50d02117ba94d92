/* Host set-up for both ljforce programs: a jittered cubic lattice, and a neighbour list with a row for each atom. */
#define MAXNEIGH 96
static void lattice(int m, double *x, int *count, int *list)
{
    for (int p = 0; p < m * m * m; p++) {
        int i = p % m, j = p / m % m, k = p / (m * m), n = 0;
        x[3 * p] = 1.1 * i + 0.2 * bench_rand(p, 1);
        x[3 * p + 1] = 1.1 * j + 0.2 * bench_rand(p, 2);
        x[3 * p + 2] = 1.1 * k + 0.2 * bench_rand(p, 3);
        for (int c = k < 2 ? -k : -2; c <= 2 && k + c < m; c++)
            for (int b = j < 2 ? -j : -2; b <= 2 && j + b < m; b++)
                for (int a = i < 2 ? -i : -2; a <= 2 && i + a < m; a++)
                    if ((a || b || c) && a * a + b * b + c * c <= 6)
                        list[p * MAXNEIGH + n++] = p + (c * m + b) * m + a;
        count[p] = n;
    }
}
