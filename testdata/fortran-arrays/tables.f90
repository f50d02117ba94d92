! Array parameters, and the constants that are computed from them.
module lattice
  implicit none
  integer :: i, j
  integer, parameter :: kinds(2) = [4, 8], wp = kinds(2)
  integer, parameter :: directions(2, 0:4) = reshape([0, 0, 1, 0, 0, 1, -1, 0, 0, -1], [2, 5])
  real(wp), parameter :: weights(0:*) = [1 / 3.0_wp, (1 / 6.0_wp, i=1, 4)]
  integer(1), parameter :: signs(3) = -1
  integer, parameter :: powers(10) = [(3**i, i=1, 10)], total = sum(powers, powers > 9)
  complex, parameter :: roots(4) = [(1, 0), (0, 1), (-1, 0), (0, -1)]
  logical, parameter :: moves(5) = any(directions /= 0, 1)
  real, parameter :: angles(3) = sin([(0.5 * i, i=1, 3)]), largest = maxval(angles)
end module

program tables
  use lattice
  implicit none
  real(wp) :: a(0:4), b(0:4)
  integer :: k

  !$acc parallel loop copyin(weights, directions(:, 1:2))
  do k = 0, 4
    a(k) = weights(k) * dot_product(directions(:, k), [3, 7]) + signs(1 + mod(k, 3)) + total &
           + aimag(roots(1 + mod(k, 4))) + merge(powers(k + 1), ubound(weights, 1), moves(k + 1)) &
           + largest + sum([1, 2, 3, 4, 5, 6, 7, 8, 9, 10] * powers)
  end do
  do k = 0, 4
    b(k) = weights(k) * dot_product(directions(:, k), [3, 7]) + signs(1 + mod(k, 3)) + total &
           + aimag(roots(1 + mod(k, 4))) + merge(powers(k + 1), ubound(weights, 1), moves(k + 1)) &
           + largest + sum([1, 2, 3, 4, 5, 6, 7, 8, 9, 10] * powers)
  end do
  if (any(abs(a - b) > 1d-8)) error stop 1

  !$acc kernels
  a = weights(4:0:-1)
  !$acc end kernels
  if (any(a /= weights(4:0:-1))) error stop 2
end program
