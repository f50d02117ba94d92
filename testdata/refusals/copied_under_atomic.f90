! The copy that OpenMP's `atomic` keeps stops the region that would read stale values.
! flags: -mp
! targets: device
! fails: is gfortran's copy of the argument 'x(:, 1)' at
program copied_under_atomic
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
    i = 0
    !$omp atomic
    i = i + total(x(:, 1))
    !$omp end atomic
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
