program indented
  integer :: a(3)
  #define FACTOR 2
  # ifdef _OPENACC
  !$acc kernels
  a = FACTOR
  !$acc end kernels
  #else
  a = 0
  #endif
  if (all(a == 2) /= .true.) stop 1
  if (index(__FILE__, 'indented_preprocessor') == 0 .or. __LINE__ /= 12) stop 2
end program
