! The intrinsics that reduce an array.
! minfo: implicit reduction(+:sum)
! minfo: implicit reduction(min:maxloc)
#define BODY "reductions.inc"
#include "against_host.inc"
