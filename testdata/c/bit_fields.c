#include "both.h"

struct flags { char before; unsigned low : 3; int mid : 11; _Bool on : 1; int : 0; long wide : 40; unsigned full : 32; char after; };
struct __attribute__((packed)) dense { unsigned a : 5, b : 30, : 3, c : 7; };
union view { struct dense fields; unsigned char bytes[6]; };
static const struct flags preset = {.low = 5, .mid = -300, .wide = -5};

static void compute(double *out, int one)
{
    struct flags f = {'b', 7, -1000, 2, 1L << 38, 4000000000u, 'a'};
    union view view = {.bytes = {0}};

    PUT(sizeof f); PUT(sizeof(struct dense));
    PUT(f.low); PUT(f.mid); PUT(f.on); PUT(f.wide); PUT(f.full);
    PUT(f.low++); PUT(f.low); PUT(f.low - one < 0); PUT(f.mid = 1500 * one); PUT(--f.mid); PUT(f.full + 1 > 0);
    f.wide = -f.wide; f.on = 0;
    PUT(f.wide); PUT(f.on); PUT(f.before); PUT(f.after);
    view.fields.a = 21; view.fields.b = 0x2abcdef1; view.fields.c = 99;
    for (int i = 0; i < 6; i++) PUT(view.bytes[i]);
    PUT(preset.low); PUT(preset.mid); PUT(preset.wide);
}
