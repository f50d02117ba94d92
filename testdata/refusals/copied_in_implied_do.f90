! The copy of a section that an implied `do` picks stops the region that would read stale values.
! targets: device
! fails: is gfortran's copy of the argument 'x(:, i)' at
program copied_in_implied_do
  implicit none
  integer :: u(4, 2)
  u = 1
  !$acc data copy(u)
  !$acc kernels
  u = 2
  !$acc end kernels
  call pass_on(u)
  !$acc end data
contains
  subroutine pass_on(x)
    integer :: x(:, :), i
    print *, (total(x(:, i)), i=1, 2)
  end subroutine

  integer function total(line)
    integer, contiguous :: line(:)
    integer :: found
    !$acc kernels
    found = sum(line)
    !$acc end kernels
    total = found
  end function
end program
