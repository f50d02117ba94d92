! Array syntax and its temporaries inside parallel loops, with private arrays sized at run time.
program in_loops
  implicit none
  real :: a(0:40, 300), expected(0:40, 300)
  real :: spare(40, 4)
  integer :: i, j, total

  a = reshape([(mod(7 * i, 31), i=1, size(a))], shape(a))
  expected = a
  call columns(expected(40:1:-2, :), 20, spare(::2, ::2), .false.)
  call columns(a(40:1:-2, :), 20, spare(::2, ::2), .true.)
  if (any(a /= expected)) error stop 1

  total = 0
  !$acc parallel loop reduction(+:total)
  do concurrent (j=1:300, i=40:0:-3, a(i, j) > 4)
    total = total + int(a(i, j))
  end do
  if (total /= sum(int(a(40:0:-3, :)), a(40:0:-3, :) > 4)) error stop 2

  !$acc parallel
  do concurrent (j=1:300)
    a(:, j) = j
  end do
  !$acc end parallel
  if (any(a /= spread([(j, j=1, 300)], 1, 41))) error stop 3
contains
  subroutine columns(b, n, given, on_device)
    real :: b(:, :), given(:, :)
    integer :: n, j, k
    logical :: on_device
    real :: work(-1:n - 2)
    real, allocatable :: more(:, :)

    allocate (more(n, 2))
    if (.not. on_device) then
      do j = 1, size(b, 2)
        work = b(:, j) - minval(b(:, j))
        more = spread(work, 2, 2)
        b(2:, j) = b(:n - 1, j) + more(2:, 2)
        k = maxloc(b(:, j), 1)
        if (k == 2) cycle
        where (work > 9)
          b(:, j) = cshift(b(:, j), k)
        elsewhere
          b(:, j) = count(work > 3)
        end where
      end do
      return
    end if
    !$acc parallel loop gang private(work, more, given)
    do j = 1, size(b, 2)
      work = b(:, j) - minval(b(:, j))
      given = spread(work, 2, 2)
      more = given
      b(2:, j) = b(:n - 1, j) + more(2:, 2)
      k = maxloc(b(:, j), 1)
      if (k == 2) cycle
      named: where (work > 9)
        b(:, j) = cshift(b(:, j), k)
      elsewhere named
        b(:, j) = count(work > 3)
      end where named
    end do
  end subroutine
end program
