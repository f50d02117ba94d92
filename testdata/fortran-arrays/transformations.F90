! Constructors, and the intrinsics that rearrange arrays or tell their shape.

#define BODY "transformations.inc"
#include "against_host.inc"
