! Fortran's loops and sections go through the same analysis.
! minfo: Generating implicit copyin(a(:,1:n)) [if not already present]
! minfo: Generating implicit copyout(b(:,2:n-1)) [if not already present]
! minfo: Loop is parallelizable
! minfo: Loop carried dependence of c prevents parallelization
program sections
  implicit none
  real(8) :: a(8, 50), b(8, 50), c(0:49), total
  integer :: i, j, n
  n = 40
  a = 1
  b = -1
  c = 0
  total = 0
  !$acc kernels
  do j = 2, n - 1
    do i = 1, 8
      b(i, j) = a(i, j - 1) + a(i, j + 1)
      total = total + b(i, j)
    end do
  end do
  !$acc end kernels
  if (j /= n .or. i /= 9 .or. total /= 16 * (n - 2)) stop 1
  if (any(b(:, 2:n - 1) /= 2) .or. any(b(:, 1) /= -1) .or. any(b(:, n:) /= -1)) stop 2
  !$acc kernels
  do j = 1, n
    c(j) = c(j - 1) + 1
  end do
  !$acc end kernels
  if (c(n) /= n) stop 3
end program sections
