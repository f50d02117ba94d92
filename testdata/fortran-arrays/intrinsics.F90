! The numeric, bit and inquiry intrinsics, and powers.

#define BODY "intrinsics.inc"
#include "against_host.inc"
