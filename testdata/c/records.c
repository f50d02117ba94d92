/* Structs and unions as values, with gcc's layouts. */
#include "both.h"
#include <stddef.h>

typedef struct { double x, y; } point;
struct shape { char tag; point corners[2]; union { int whole; unsigned char bytes[4]; }; struct { short depth; }; };
struct __attribute__((packed)) tight { char c; int i; double d; };
struct spaced { char c; int i __attribute__((aligned(16))); _Alignas(8) char last; } __attribute__((aligned(32)));
struct one_packed { char c; long l __attribute__((packed)); short s; };
#pragma pack(push, 2)
struct pragma_packed { char c; double d; int bits : 20; };
#pragma pack(pop)
struct flexible { char count; double items[]; };
struct node { struct node *next; int value; void (*callback)(void); __float128 unused; };

static point middle(point a, point b) { a.x = (a.x + b.x) / 2; a.y = (a.y + b.y) / 2; return a; }
static struct shape square(int side) { return (struct shape){'s', {{0, 0}, {side, side}}}; }

static void compute(double *out, int one)
{
    struct shape s = square(4 * one), copy;
    struct tight tight = {1, 2, 3.5};
    struct node last, first;
    point m = middle(s.corners[0], s.corners[1]);

    s.whole = 0x01020304; s.depth = -3;
    copy = s; s.corners[1].x = 0;
    PUT(m.x); PUT(copy.corners[1].x); PUT(copy.bytes[one]); PUT(copy.depth); PUT(square(7).corners[one].y);
    PUT((one ? m : s.corners[0]).y); PUT((&copy)->corners->x);
    tight.d += tight.i++; PUT(tight.d); PUT(tight.i);
    last.next = NULL; last.value = 2; first.next = &last; first.value = 1;
    for (struct node *at = &first; at; at = at->next) PUT(at->value);
    PUT(sizeof(struct shape)); PUT(offsetof(struct shape, corners[1].y)); PUT(offsetof(struct shape, depth));
    PUT(sizeof(struct tight)); PUT(sizeof(struct spaced)); PUT(offsetof(struct spaced, last)); PUT(_Alignof(struct spaced));
    PUT(sizeof(struct one_packed)); PUT(offsetof(struct one_packed, s));
    PUT(sizeof(struct pragma_packed)); PUT(sizeof(struct flexible)); PUT(sizeof(struct node)); PUT(sizeof(max_align_t));
    { struct spaced two[2]; PUT((char *)&two[1] - (char *)two); }
    { double room[4]; struct flexible *list = (void *)room; list->items[one] = 6; PUT(room[2]); }
    { struct shape { int other; } inner = {9}; PUT(sizeof inner); PUT(inner.other); }
}
