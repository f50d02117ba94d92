! Array syntax on pointers and components, with functions, and on automatic arrays in routines.
module helpers
  implicit none
  type point
    real :: x, v(3)
  end type
  type grid
    real, allocatable :: u(:), w(:)
  end type
contains
  elemental real function twice(x)
    !$acc routine seq
    real, intent(in) :: x
    twice = 2 * x
  end function

  pure real function spread_of(x)
    !$acc routine seq
    real, intent(in) :: x(:)
    spread_of = maxval(x) - minval(x)
  end function

  subroutine smooth(x, n)
    !$acc routine seq
    integer :: n
    real :: x(n), work(0:n + 1)
    if (n < 2) goto 10
    work = [x(1), x, x(n)]
    x = work(:n - 1) + work(2:)
    x(2:) = x(:n - 1)
10  where (x > 40) x = 40
  end subroutine
end module

program with_names
  use helpers
  implicit none
  integer, parameter :: n = 300
  real :: r(9 * n, 2)

  call run(1, r(:, 1))
  call run(2, r(:, 2))
  if (any(r(:, 1) /= r(:, 2))) error stop
contains
  subroutine run(way, r)
    integer :: way, i
    real :: r(:), b(n)
    real, target :: a(n), c(n)
    real, pointer :: p(:)
    type(point) :: points(n)
    type(grid) :: g

    a = [(mod(7 * i, 31), i=1, n)]
    b = a + 1; c = a(n:1:-1); g%u = a; g%w = b
    points = [(point(i, [1, 2, mod(i, 5)]), i=1, n)]
    p => a(n:1:-1)
    if (way == 1) then
#include "with_names.inc"
    else
      !$acc kernels copy(a, c)
#include "with_names.inc"
      !$acc end kernels
    end if
    r = [a, b, c, g%u, g%w, points%x, points%v(1), points%v(2), points%v(3)]
  end subroutine
end program
