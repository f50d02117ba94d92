! Every kind of array, with lower bounds other than 1.
module array_kinds
  implicit none
contains
  subroutine explicit_shape(a, n, m)
    integer :: n, m, i, j
    real(8) :: a(-1:n, 0:m)
    ! The bounds were fixed on entry.
    n = n - 1
    !$acc parallel loop collapse(2) copy(a)
    do j = 0, m
      do i = -1, n + 1
        a(i, j) = 100 * j + i
      end do
    end do
    n = n + 1
  end subroutine

  subroutine assumed_size(a, rows, columns)
    integer, intent(in) :: rows, columns
    real(8) :: a(rows, 2:*)
    integer :: i, j
    !$acc data copy(a(:, 2:columns + 1))
    !$acc parallel loop present(a)
    do j = 2, columns + 1
      do i = 1, rows
        a(i, j) = a(i, j) + 0.5d0
      end do
    end do
    !$acc end data
  end subroutine

  subroutine assumed_shape(a, from)
    integer, intent(in) :: from
    real(8), intent(inout) :: a(from:, :)
    integer :: i, j
    !$acc kernels
    do j = 1, size(a, 2)
      do i = lbound(a, 1), ubound(a, dim=1)
        a(i, j) = i + 10 * j
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine packed(a)
    real(8), contiguous :: a(:, :)
    !$acc kernels
    a = -a
    !$acc end kernels
  end subroutine
end module

program arrays
  use array_kinds
  implicit none
  real(8), allocatable :: a(:, :), never(:), empty(:, :)
  real(8) :: expected(-1:6, 0:4)
  integer :: n, m, i, j

  n = 6; m = 4
  allocate (a(-1:n, 0:m), empty(3, 0))
  expected = reshape([((100 * j + i, i=-1, n), j=0, m)], shape(a))
  call explicit_shape(a, n, m)
  if (any(a /= expected)) error stop 1

  call assumed_size(a, n + 2, m + 1)
  expected = expected + 0.5d0
  if (any(a /= expected)) error stop 2

  call packed(a)
  expected = -expected
  if (any(a /= expected)) error stop 3

  call assumed_shape(a, 3)
  expected = reshape([((i + 10 * j, i=3, 10), j=1, 5)], shape(a))
  if (any(a /= expected)) error stop 4

  call assumed_shape(a(0:6:3, 1:3), -2)
  expected(0:6:3, 1:3) = reshape([((i + 10 * j, i=-2, 0), j=1, 3)], [3, 3])
  if (any(a /= expected)) error stop 5

  call assumed_shape(a(6:2:-2, 4:0:-4), 1)
  expected(6:2:-2, 4:0:-4) = reshape([((i + 10 * j, i=1, 3), j=1, 2)], [3, 2])
  if (any(a /= expected)) error stop 6

  call assumed_shape(a(2:2, :), 7)
  expected(2, :) = [(7 + 10 * j, j=1, 5)]
  if (any(a /= expected)) error stop 7

  call assumed_shape(empty, 1)
  !$acc parallel loop copy(never, a(:, 2))
  do i = -1, n
    if (i > n) never(i) = 1
    a(i, 2) = i
  end do
  expected(:, 2) = [(i, i=-1, n)]
  if (any(a /= expected)) error stop 8
end program
