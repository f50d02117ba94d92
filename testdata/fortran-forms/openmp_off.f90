include 'openmp_too.inc'
!$ stop 2
end
