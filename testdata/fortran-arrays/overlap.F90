! Assignments whose sides overlap, and vector subscripts.
! no-minfo: dependence
#define BODY "overlap.inc"
#include "against_host.inc"
