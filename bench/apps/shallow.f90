! shallow: shallow water on a C grid in array syntax: shifted sections, where, maxval, and automatic flux arrays.
include '../more/support.inc'

module shallow_kernels
  implicit none
contains
  subroutine step(nx, ny, h, u, v, bed)
    integer, intent(in) :: nx, ny
    real(8), intent(inout) :: h(nx, ny), u(0:nx, ny), v(nx, 0:ny)
    real(8), intent(in) :: bed(nx, ny)
    real(8) :: fx(0:nx, ny), fy(nx, 0:ny), hmax, dt
    real(8), parameter :: g = 9.81d0
    !$acc data present(h, u, v, bed) create(fx, fy)
    !$acc kernels
    hmax = maxval(h)
    !$acc end kernels
    dt = 0.3d0 / sqrt(g * hmax)
    !$acc kernels
    u(1:nx-1, :) = 0.99d0 * u(1:nx-1, :) - dt * g * (h(2:nx, :) + bed(2:nx, :) - h(1:nx-1, :) - bed(1:nx-1, :))
    v(:, 1:ny-1) = 0.99d0 * v(:, 1:ny-1) - dt * g * (h(:, 2:ny) + bed(:, 2:ny) - h(:, 1:ny-1) - bed(:, 1:ny-1))
    fx(0, :) = 0d0
    fx(nx, :) = 0d0
    fy(:, 0) = 0d0
    fy(:, ny) = 0d0
    fx(1:nx-1, :) = u(1:nx-1, :) * merge(h(1:nx-1, :), h(2:nx, :), u(1:nx-1, :) > 0d0)
    fy(:, 1:ny-1) = v(:, 1:ny-1) * merge(h(:, 1:ny-1), h(:, 2:ny), v(:, 1:ny-1) > 0d0)
    h = h - dt * (fx(1:nx, :) - fx(0:nx-1, :) + fy(:, 1:ny) - fy(:, 0:ny-1))
    where (h < 0.9d0) h = 0.9d0
    !$acc end kernels
    !$acc end data
  end subroutine step
end module shallow_kernels

program shallow
  use support
  use shallow_kernels
  implicit none
  real(8), allocatable, dimension(:, :) :: h, u, v, bed
  real(8) :: t(runs), start
  integer :: nx, ny, run, s, steps

  nx = merge(53, 3000, small_case()); ny = merge(37, 2200, small_case()); steps = merge(2, 40, small_case())
  allocate (h(nx, ny), u(0:nx, ny), v(nx, 0:ny), bed(nx, ny), source=0d0)
  call fill(h, size(h), 1, 0.9d0, 1.1d0)
  call fill(bed, size(bed), 2, 0d0, 0.05d0)

  !$acc data copyin(u, v, bed) copy(h)
  do run = 1, runs
    start = now()
    do s = 1, steps
      call step(nx, ny, h, u, v, bed)
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data

  call report('shallow', t, checksum(h, size(h), 1))
end program shallow
