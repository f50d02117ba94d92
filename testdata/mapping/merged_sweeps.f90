! A thread runs neighbouring sweeps along its column as one, unless a later one looks ahead.
! minfo: Each thread runs neighbouring inner loops over the same arrays as one
module columns
  implicit none
contains
  subroutine sweep(ncol, nlev, a, b, last, is_on_device)
    integer, intent(in) :: ncol, nlev
    integer, intent(inout) :: a(ncol, 0:nlev + 1), b(ncol, 0:nlev + 1), last(ncol)
    logical, intent(in) :: is_on_device
    integer :: g(0:nlev + 1), c(0:nlev + 1), i, k, total
    !$acc parallel loop private(g, c) copy(a, b, last) if(is_on_device)
    do i = 1, ncol
      g = 1
      total = 0
      do k = 1, nlev - 1
        g(k) = a(i, k + 1) - 2 * a(i, k)
      end do
      c(0) = 3
      c(1) = 4
      do k = 2, nlev
        c(k) = mod(c(k - 1) + g(k - 1) * g(k) + a(i, k), 101)
      end do
      ! It reads what the sweep before stores one level later.
      do k = 1, nlev - 1
        b(i, k) = c(k + 1) + b(i, k - 1)
        total = total + b(i, k)
      end do
      ! It needs the whole of that total.
      do k = 1, nlev
        a(i, k) = mod(b(i, k) + total, 17)
      end do
      do k = nlev, 1, -1
        b(i, k) = b(i, k + 1) + a(i, k)
      end do
      do k = nlev - 1, 0, -1
        a(i, k) = b(i, k + 1) - b(i, k)
      end do
      last(i) = k
    end do
  end subroutine
end module

program merged_sweeps
  use columns
  implicit none
  integer, parameter :: ncol = 16400
  integer, allocatable :: a(:, :, :), b(:, :, :), last(:, :)
  integer :: nlev, side, i

  do nlev = 0, 12, 3
    allocate (a(ncol, 0:nlev + 1, 2), b(ncol, 0:nlev + 1, 2), last(ncol, 2))
    do side = 1, 2
      a(:, :, side) = reshape([(mod(i * 7, 13), i = 1, ncol * (nlev + 2))], [ncol, nlev + 2])
      b(:, :, side) = 5
      call sweep(ncol, nlev, a(:, :, side), b(:, :, side), last(:, side), side == 1)
    end do
    if (any(a(:, :, 1) /= a(:, :, 2)) .or. any(b(:, :, 1) /= b(:, :, 2))) stop 1
    if (any(last /= -1)) stop 2
    deallocate (a, b, last)
  end do
end program
