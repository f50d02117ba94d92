! where and forall.
! minfo: the host launches the loops inside
#define BODY "masks.inc"
#include "against_host.inc"
