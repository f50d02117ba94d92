/* The particle and its starting state for both pic programs: sorted by cell, and slow enough to stay nearly so. */
typedef struct { double x, y, vx, vy; } particle;
static void load(int m, int per_cell, particle *p)
{
    for (int i = 0; i < m * m * per_cell; i++) {
        p[i].x = i / per_cell % m + bench_rand(i, 1);
        p[i].y = i / per_cell / m + bench_rand(i, 2);
        p[i].vx = bench_rand(i, 3) - 0.5;
        p[i].vy = bench_rand(i, 4) - 0.5;
    }
}
