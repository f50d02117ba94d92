/* PGI's name for the header of the runtime routines. */
#include "openacc.h"
