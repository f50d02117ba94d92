! bicgstab: a five-point convection-diffusion system, with reductions in loops that also write.
include '../more/support.inc'

module bicgstab_kernels
  implicit none
contains
  subroutine solve(nx, ny, iters, a, b, x, r, p, v, s, t)
    integer, intent(in) :: nx, ny, iters
    real(8), intent(in) :: a(0:nx + 1, 0:ny + 1, 4), b(0:nx + 1, 0:ny + 1)
    real(8), intent(inout), dimension(0:nx + 1, 0:ny + 1) :: x, r, p, v, s, t
    real(8) :: rho, next, alpha, beta, omega, bv, ts, tt, rr
    integer :: i, j, it
    !$acc data present(a, b, x, r, p, v, s, t)
    rho = 0d0
    !$acc parallel loop collapse(2) reduction(+:rho)
    do j = 1, ny
      do i = 1, nx
        x(i, j) = 0d0; r(i, j) = b(i, j); p(i, j) = b(i, j)
        rho = rho + b(i, j)**2
      end do
    end do
    do it = 1, iters
      bv = 0d0
      !$acc parallel loop collapse(2) reduction(+:bv)
      do j = 1, ny
        do i = 1, nx
          v(i, j) = p(i, j) - a(i, j, 1) * p(i - 1, j) - a(i, j, 2) * p(i + 1, j) &
                    - a(i, j, 3) * p(i, j - 1) - a(i, j, 4) * p(i, j + 1)
          bv = bv + b(i, j) * v(i, j)
        end do
      end do
      alpha = rho / bv
      !$acc kernels
      s(1:nx, 1:ny) = r(1:nx, 1:ny) - alpha * v(1:nx, 1:ny)
      !$acc end kernels
      ts = 0d0; tt = 0d0
      !$acc parallel loop collapse(2) reduction(+:ts, tt)
      do j = 1, ny
        do i = 1, nx
          t(i, j) = s(i, j) - a(i, j, 1) * s(i - 1, j) - a(i, j, 2) * s(i + 1, j) &
                    - a(i, j, 3) * s(i, j - 1) - a(i, j, 4) * s(i, j + 1)
          ts = ts + t(i, j) * s(i, j)
          tt = tt + t(i, j)**2
        end do
      end do
      omega = ts / tt
      next = 0d0; rr = 0d0
      !$acc parallel loop collapse(2) reduction(+:next) reduction(max:rr)
      do j = 1, ny
        do i = 1, nx
          x(i, j) = x(i, j) + alpha * p(i, j) + omega * s(i, j)
          r(i, j) = s(i, j) - omega * t(i, j)
          next = next + b(i, j) * r(i, j)
          rr = max(rr, abs(r(i, j)))
        end do
      end do
      if (rr < 1d-30) exit
      beta = next / rho * alpha / omega
      rho = next
      !$acc kernels
      p(1:nx, 1:ny) = r(1:nx, 1:ny) + beta * (p(1:nx, 1:ny) - omega * v(1:nx, 1:ny))
      !$acc end kernels
    end do
    !$acc end data
  end subroutine solve
end module bicgstab_kernels

program bicgstab
  use support
  use bicgstab_kernels
  implicit none
  real(8), allocatable :: a(:, :, :)
  real(8), allocatable, dimension(:, :) :: b, x, r, p, v, s, w
  real(8) :: t(runs), start
  integer :: nx, ny, run, step, steps

  nx = merge(45, 1500, small_case()); ny = merge(31, 1300, small_case()); steps = merge(1, 12, small_case())
  allocate (a(0:nx + 1, 0:ny + 1, 4), b(0:nx + 1, 0:ny + 1))
  call fill(a, size(a), 1, 0.18d0, 0.24d0)
  call fill(b, size(b), 2, -1d0, 1d0)
  allocate (x, r, p, v, s, w, mold=b)
  x = 0d0; p = 0d0; s = 0d0

  !$acc data copyin(a, b, p, s) copy(x) create(r, v, w)
  do run = 1, runs
    start = now()
    do step = 1, steps
      call solve(nx, ny, 6, a, b, x, r, p, v, s, w)
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data

  call report('bicgstab', t, checksum(x, size(x), 1))
end program bicgstab
