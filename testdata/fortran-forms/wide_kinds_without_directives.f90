! A file with no directive builds under a flag that generated code could not follow.
! flags: -fdefault-real-8
module sums
contains
  real function total(x)
    real, contiguous, intent(in) :: x(:)
    total = sum(x)
  end function

  subroutine check(a)
    real :: a(:)
    if (total(a) /= 3 .or. kind(1d0) == kind(1.)) error stop 1
  end subroutine
end module

program wide_kinds_without_directives
  use sums
  call check([1., 2.])
end program
