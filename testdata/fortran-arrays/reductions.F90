! The intrinsics that reduce an array.
! minfo: implicit reduction for sum
! minfo: implicit reduction for maxloc
! minfo: A small kernel starts or finishes the reduction
#define BODY "reductions.inc"
#include "against_host.inc"
