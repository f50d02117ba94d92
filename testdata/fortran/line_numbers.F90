! A preprocessed file keeps its line numbers after each splice.
! flags: -fcheck=bounds
! fails: At line 19 of file
#define COUNT 6
program line_numbers
  implicit none
  integer :: a(COUNT), i

#ifdef _OPENACC
  !$acc parallel loop &
  !$acc copyout(a(1:COUNT))
#endif
  do i = 1, COUNT
    a(i) = i
  end do

  !$acc wait
  i = a(COUNT) + 1
  a(i) = 0
end program
