#include "both.h"
#include <complex.h>

struct pair { int first; double second; };
struct nest { struct pair pairs[2]; char name[4]; union { int i; float f; } either; };
enum { COUNT = 3 };
static const double weights[][2] = {{0.5, -1.0 / 3}, {2}, [3] = {[1] = 7}};
static const struct nest constant = {1, 2.5, 3, 4.5, "ab", {.f = 1.5f}};
static const double complex turn[] = {1 + 2 * I, -I};
const int scale = COUNT * 2;

static void put_nest(double **cursor, const struct nest *n)
{
    double *out = *cursor;
    for (int i = 0; i < 2; i++) { PUT(n->pairs[i].first); PUT(n->pairs[i].second); }
    for (int i = 0; i < 4; i++) PUT(n->name[i]);
    PUT(n->either.i);
    *cursor = out;
}

static void compute(double *out, int one)
{
    static const char letters[] = "xyz";
    struct pair p = {.second = one};
    struct nest flat = {one, 2, 3, 4, 'a', 'b', 'c', 'd', 5};
    struct nest mixed = {{p}, .name = "abcd", .pairs[1].first = 8, 9.5};
    struct nest redone = {.pairs[0].first = 1, .pairs[0] = {.second = 2}};
    int grid[][3] = {1, 2, 3, {4}, 5}, ranged[8] = {[1 ... 3] = one, 6, [7] = 2}, large[200] = {[150] = 4};
    double sized[scale];
    int scalar = {3}, *literal = (int[]){10, 20, one};

    put_nest(&out, &flat); put_nest(&out, &mixed); put_nest(&out, &redone); put_nest(&out, &constant);
    PUT(sizeof grid);
    for (int i = 0; i < 9; i++) PUT(grid[i / 3][i % 3]);
    for (int i = 0; i < 8; i++) { PUT(ranged[i]); PUT(weights[i / 2][i % 2]); }
    PUT(large[149] + large[150] + large[199]); PUT(sizeof sized); PUT(scalar); PUT(literal[2]);
    PUT(letters[one]); PUT(sizeof letters); PUT(scale); PUT(*&scale); PUT(cimag(turn[0])); PUT(cimag(turn[one]));
    for (int i = 0; i < 2; i++) { int fresh[2] = {i}; PUT(fresh[1]); fresh[1] = 5; }
}
