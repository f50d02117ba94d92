! Sections and whole arrays, against the same statements on the host.
! minfo: 17, !$acc loop gang
program array_assignment
  implicit none
  integer, parameter :: n = 12
  real :: a(0:n, -2:3), b(n + 1, 6), ea(0:n, -2:3), eb(n + 1, 6)
  real, allocatable :: v(:), ev(:)
  logical :: big(n + 1, 6)
  integer :: i, j, step

  allocate (v(-3:n - 3))
  v = [(i * i, i=0, n)]
  b = reshape([(i, i=1, size(b))], shape(b))
  ev = v; eb = b; step = -3

  !$acc kernels copyout(a, big)
  a = 2 * b + 1
  a(2:5, :) = b(:4, 6:1:-1)
  a(n:0:step, 0) = v(:1)
  a(:, 3) = a(:, 3) + a(:, -2) * v
  b(3, :) = max(b(4, :), abs(a(1, :)), 30.0)
  v(5:4) = -1
  v(::4) = sqrt(v(::4))
  big = b > 40 .and. a < 100
  !$acc end kernels

  ea = 2 * eb + 1
  ea(2:5, :) = eb(:4, 6:1:-1)
  ea(n:0:step, 0) = ev(:1)
  ea(:, 3) = ea(:, 3) + ea(:, -2) * ev
  eb(3, :) = max(eb(4, :), abs(ea(1, :)), 30.0)
  ev(::4) = sqrt(ev(::4))
  if (any(a /= ea) .or. any(b /= eb) .or. any(v /= ev)) error stop 1
  if (any(big .neqv. (eb > 40 .and. ea < 100))) error stop 2

  !$acc parallel loop gang
  do j = 1, 6
    b(:, j) = merge(a(:, j - 3), real(j), big(:, j))
  end do
  if (any(b /= merge(ea, spread([(real(j), j=1, 6)], 1, n + 1), big))) error stop 3
end program
