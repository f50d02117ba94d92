! flags: -mp
! stdout: OpenMP is on
include 'openmp_too.inc'
!$ print *, 'OpenMP is on'
end
