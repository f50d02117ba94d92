! A nest moves down to one with which it fuses, but never past a statement that depends on it.
! minfo: Loop moved past independent ones
program fused_across
  implicit none
  integer, parameter :: m = 37, n = 21
  integer, dimension(m, n) :: h, u, v, fx, fy, u0, v0, fx0, fy0
  integer :: i, j, scale, scale0
  do j = 1, n
    do i = 1, m
      h(i, j) = mod(i * j, 11); u(i, j) = i - j; v(i, j) = j
    end do
  end do
  fx = -1; fy = -2; scale = 2
  u0 = u; v0 = v; fx0 = fx; fy0 = fy; scale0 = scale

  !$acc kernels
  u(1:m-1, :) = u(1:m-1, :) + h(2:m, :)
  v(:, 1:n-1) = v(:, 1:n-1) - h(:, 2:n)
  fx(m, :) = 0
  fx(1:m-1, :) = u(1:m-1, :) * h(1:m-1, :)
  fy(:, 1:n-1) = v(:, 1:n-1) * h(:, 1:n-1)

  u(2:m, :) = fx(2:m, :) + 1
  v(:, 1) = u(2, 1)
  fx(2:m, :) = u(2:m, :) + fx(2:m, :)

  v(:, 2:n) = fy(:, 2:n) + h(:, 1:n-1)
  h(1, :) = 5
  fy(:, 2:n) = v(:, 2:n) * 2

  u(3:m, :) = u(3:m, :) * scale
  scale = scale + 1
  fy(1, :) = 7
  fx(3:m, :) = u(3:m, :) + scale
  !$acc end kernels

  h(1, :) = [(mod(j, 11), j = 1, n)]
  u0(1:m-1, :) = u0(1:m-1, :) + h(2:m, :)
  v0(:, 1:n-1) = v0(:, 1:n-1) - h(:, 2:n)
  fx0(m, :) = 0
  fx0(1:m-1, :) = u0(1:m-1, :) * h(1:m-1, :)
  fy0(:, 1:n-1) = v0(:, 1:n-1) * h(:, 1:n-1)
  u0(2:m, :) = fx0(2:m, :) + 1
  v0(:, 1) = u0(2, 1)
  fx0(2:m, :) = u0(2:m, :) + fx0(2:m, :)
  v0(:, 2:n) = fy0(:, 2:n) + h(:, 1:n-1)
  fy0(:, 2:n) = v0(:, 2:n) * 2
  u0(3:m, :) = u0(3:m, :) * scale0
  fy0(1, :) = 7
  fx0(3:m, :) = u0(3:m, :) + scale0 + 1
  if (any(u /= u0) .or. any(v /= v0) .or. any(fx /= fx0) .or. any(fy /= fy0)) error stop 1
end program
