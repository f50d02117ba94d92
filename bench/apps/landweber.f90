! landweber: least squares by Landweber iteration: products with A and with its transpose.
include '../more/support.inc'

program landweber
  use support
  implicit none
  real(8), allocatable :: a(:, :), b(:), r(:), x(:)
  real(8) :: omega, tmp
  integer :: m, n, i, j
  real(8) :: t(runs), start
  integer :: run, s, steps
  m = 7000; n = 4200; steps = 100
  if (small_case()) then
    m = 301; n = 157; steps = 2
  end if
  allocate (a(m, n), b(m), r(m), x(n))
  call fill(a, m * n, 1, -1d0, 1d0); call fill(b, m, 2, -1d0, 1d0); call fill(x, n, 3, -1d0, 1d0)
  omega = 0.05d0 / (m + n)
  !$acc data copyin(a, b) create(r) copy(x)
  do run = 1, runs
    start = now()
    do s = 1, steps
      !$acc parallel loop private(tmp)
      do i = 1, m
        tmp = 0
        !$acc loop reduction(+:tmp)
        do j = 1, n
          tmp = tmp + a(i, j) * x(j)
        end do
        r(i) = b(i) - tmp
      end do
      !$acc parallel loop private(tmp)
      do j = 1, n
        tmp = 0
        !$acc loop reduction(+:tmp)
        do i = 1, m
          tmp = tmp + a(i, j) * r(i)
        end do
        x(j) = x(j) + omega * tmp
      end do
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data
  call report('landweber', t, checksum(x, n, 1))
end program landweber
