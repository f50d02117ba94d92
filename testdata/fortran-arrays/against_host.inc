! Runs the statements in BODY on the host and in each kind of region, and compares the results.
program against_host
  implicit none
  real(8), allocatable :: expected(:), found(:)
  integer :: n

  do n = 0, 12, 6
    call run(0, n, expected)
    call compare(1, 'kernels')
    call compare(2, 'serial')
  end do
contains
  subroutine compare(way, name)
    integer :: way, i
    character(*) :: name

    call run(way, n, found)
    do i = 1, size(found)
      if (abs(found(i) - expected(i)) <= 1d-12 * abs(expected(i))) cycle
      print *, name, ' with n =', n, ': result', i, 'is', found(i), 'and not', expected(i)
      error stop
    end do
  end subroutine

  subroutine run(way, n, results)
    integer :: way, n, i, j, k, step
    real(8), allocatable :: results(:), v(:)
    real(8) :: r(100), a(-2:n - 3, 0:4), b(n, 5), c(5, 5), x(n), s
    integer :: m(3:n + 2), p(n), t(3, 2, 4)
    logical :: l(n, 5)
    complex(8) :: z(n)

    allocate (v(-3:n - 4))
    v(:) = [(mod(7 * i, 11) - 4, i=1, n)]
    a = reshape([(mod(13 * i, 17) - 8, i=1, 5 * n)], shape(a))
    b = reshape([(mod(5 * i, 23) - 9, i=1, 5 * n)], shape(b))
    c = reshape([(mod(3 * i, 7), i=1, 25)], shape(c))
    t = reshape([(mod(11 * i, 9), i=1, 24)], shape(t))
    p = [(mod(5 * i, n) + 1, i=1, n)]
    m = p(n:1:-1); x = p + 0.5; l = a > b; z = cmplx(x, v, 8); r = 0; s = 2; step = -2
    select case (way)
    case (0)
#include BODY
    case (1)
      !$acc kernels
#include BODY
      !$acc end kernels
    case (2)
      !$acc serial copy(s)
#include BODY
      !$acc end serial
    end select
    results = [real(8) :: r, s, a, b, c, x, v, m, p, t, merge(1, 0, l), real(z), aimag(z)]
  end subroutine
end program
