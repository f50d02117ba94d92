! gfortran's copy of a present array stops the region that would read stale values from it.
! targets: device
! fails: is gfortran's copy of the argument 'x(:, 1)' at
program copied_in_loop_bound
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
    do i = 1, total(x(:, 1))
      print *, i
    end do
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
