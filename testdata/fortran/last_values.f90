! A scalar that is read after a kernels region keeps its last value; one that is not is private.
! minfo: 13, Loop is parallelizable
program last_values
  implicit none
  integer :: i, pass
  real :: a(100), scratch, last, seen_inside

  a = 1
  do pass = 1, 2
    if (pass == 2 .and. last /= 4) error stop 1
    !$acc kernels
    ! Its index and `scratch` are assigned again before they are read.
    do i = 1, 100
      scratch = a(i) + 1
      a(i) = scratch * scratch
    end do
    do i = 1, 100
      last = a(i)
      seen_inside = last + i
    end do
    !$acc end kernels
  end do
  scratch = 25
  if (any([(a(i) /= scratch, i=1, 100)])) error stop 2
  call check
contains
  subroutine check
    if (seen_inside /= 125) error stop 3
  end subroutine
end program
