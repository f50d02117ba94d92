! A function in an array assignment sees the target as it was, and a scalar one is called once.
module shared
  implicit none
  real :: a(40)
contains
  elemental real function at(i)
    !$acc routine seq
    integer, intent(in) :: i
    at = a(i)
  end function

  integer function next(count)
    !$acc routine seq
    integer :: count
    count = count + 1
    next = count
  end function
end module

program calls
  use shared
  implicit none
  integer :: i, count

  a = [(i, i=1, 40)]
  count = 0
  !$acc kernels copy(a, count)
  a = a + at(1)
  forall (i=1:40) a(i) = at(41 - i)
  a = at([(41 - i, i=1, 40)])
  a = a + next(count)
  a(next(count):) = 2 * a(2:)
  !$acc end kernels
  if (count /= 2) error stop 1
  if (any(a /= [3, (2 * (i + 2), i=2, 40)])) error stop 2
end program
