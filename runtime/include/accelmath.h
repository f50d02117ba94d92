/* PGI's header for mathematics in compute regions. accc needs only the standard one. */
#include <math.h>
