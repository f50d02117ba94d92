! PGI's name for openacc_lib.h.
      include 'openacc_lib.h'
