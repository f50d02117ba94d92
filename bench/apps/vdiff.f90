! vdiff: implicit boundary-layer mixing with a Richardson-number closure; a tridiagonal solve in each column.
include '../more/support.inc'

module vdiff_physics
  implicit none
contains
  subroutine mix(ncol, nlev, dt, th, u, dz, flux)
    integer, intent(in) :: ncol, nlev
    real(8), intent(in) :: dt, u(ncol, nlev), dz(ncol, nlev), flux(ncol)
    real(8), intent(inout) :: th(ncol, nlev)
    real(8) :: g(0:nlev), cp(0:nlev), dp(0:nlev), h, shear, ri, a, c, d, m
    integer :: i, k
    !$acc parallel loop private(g, cp, dp) present(th, u, dz, flux)
    do i = 1, ncol
      g(0) = 0; g(nlev) = 0; cp(0) = 0; dp(0) = 0
      do k = 1, nlev - 1
        h = 0.5d0 * (dz(i, k) + dz(i, k + 1))
        shear = ((u(i, k + 1) - u(i, k)) / h)**2 + 1d-3
        ri = 0.033d0 * (th(i, k + 1) - th(i, k)) / (h * shear)
        g(k) = dt * (0.1d0 + 20d0 * sqrt(shear) / (1d0 + 5d0 * max(ri, 0d0))) / h
      end do
      do k = 1, nlev
        a = -g(k - 1) / dz(i, k); c = -g(k) / dz(i, k)
        d = th(i, k)
        if (k == 1) d = d + dt * flux(i) / dz(i, k)
        m = 1d0 / (1d0 - a - c - a * cp(k - 1))
        cp(k) = c * m
        dp(k) = (d - a * dp(k - 1)) * m
      end do
      th(i, nlev) = dp(nlev)
      do k = nlev - 1, 1, -1
        th(i, k) = dp(k) - cp(k) * th(i, k + 1)
      end do
    end do
  end subroutine mix
end module vdiff_physics

program vdiff
  use support
  use vdiff_physics
  implicit none
  real(8), allocatable :: th(:, :), u(:, :), dz(:, :), flux(:)
  integer :: ncol, nlev, n
  real(8) :: t(runs), start
  integer :: run, s, steps
  ncol = 120000; nlev = 60; steps = 90
  if (small_case()) then
    ncol = 301; nlev = 17; steps = 2
  end if
  n = ncol * nlev
  allocate (th(ncol, nlev), u(ncol, nlev), dz(ncol, nlev), flux(ncol))
  call fill(th, n, 1, -5d0, 5d0); call fill(u, n, 2, 0d0, 10d0)
  call fill(dz, n, 3, 50d0, 100d0); call fill(flux, ncol, 4, -0.1d0, 0.1d0)
  !$acc data copy(th) copyin(u, dz, flux)
  do run = 1, runs
    start = now()
    do s = 1, steps
      call mix(ncol, nlev, 10d0, th, u, dz, flux)
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data
  call report('vdiff', t, checksum(th, n, 1))
end program vdiff
