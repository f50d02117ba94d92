! Dummy arguments with `target` may be one and the same.
program target_dummies
  implicit none
  type record
    integer :: step, values(100)
  end type
  type(record), target :: r
  integer, target :: x(100)
  integer :: k

  r = record(1, 0)
  call scan_records(r, r)
  if (any(r%values /= [(3 * k, k = 0, 99)])) error stop 1
  x = 0
  call scan_arrays(x, x)
  if (any(x /= [(k, k = 0, 99)])) error stop 2
  x = 0
  call scan_arrays(x(100:1:-2), x(100:1:-2))
  if (any(x(100:1:-2) /= [(k, k = 0, 49)])) error stop 3
contains
  subroutine scan_records(new, old)
    type(record), target :: new, old
    integer :: i
    !$acc kernels
    new%step = 3
    do i = 2, 100
      new%values(i) = old%values(i - 1) + old%step
    end do
    !$acc end kernels
  end subroutine

  subroutine scan_arrays(new, old)
    integer, target :: new(:), old(:)
    integer :: i
    !$acc data copy(new, old)
    !$acc kernels default(none)
    do i = 2, size(new)
      new(i) = old(i - 1) + 1
    end do
    !$acc end kernels
    !$acc end data
  end subroutine
end program
