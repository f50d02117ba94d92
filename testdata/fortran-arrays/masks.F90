! where and forall.

#define BODY "masks.inc"
#include "against_host.inc"
