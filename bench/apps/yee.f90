! yee: 3-D FDTD on a Yee grid in a lossy medium, six fields updated in place.
include '../more/support.inc'

program yee
  use support
  implicit none
  real(8), allocatable, dimension(:, :, :) :: ex, ey, ez, hx, hy, hz, ca, cb
  real(8), parameter :: db = 0.4d0
  integer :: nx, ny, nz, n, i, j, k
  real(8) :: t(runs), start
  integer :: run, s, steps
  nx = 200; ny = 170; nz = 140; steps = 60
  if (small_case()) then
    nx = 35; ny = 13; nz = 9; steps = 2
  end if
  n = nx * ny * nz
  allocate (ex(nx, ny, nz))
  allocate (ey, ez, hx, hy, hz, ca, cb, mold=ex)
  call fill(ex, n, 1, -1d0, 1d0); call fill(ey, n, 2, -1d0, 1d0); call fill(ez, n, 3, -1d0, 1d0)
  hx = 0; hy = 0; hz = 0
  call fill(ca, n, 7, 0.995d0, 1d0); call fill(cb, n, 8, 0.3d0, 0.5d0)
  !$acc data copy(ex, ey, ez, hx, hy, hz) copyin(ca, cb)
  do run = 1, runs
    start = now()
    do s = 1, steps
      !$acc parallel loop collapse(3)
      do k = 1, nz - 1
        do j = 1, ny - 1
          do i = 1, nx - 1
            hx(i,j,k) = hx(i,j,k) + db * (ey(i,j,k+1) - ey(i,j,k) - ez(i,j+1,k) + ez(i,j,k))
            hy(i,j,k) = hy(i,j,k) + db * (ez(i+1,j,k) - ez(i,j,k) - ex(i,j,k+1) + ex(i,j,k))
            hz(i,j,k) = hz(i,j,k) + db * (ex(i,j+1,k) - ex(i,j,k) - ey(i+1,j,k) + ey(i,j,k))
          end do
        end do
      end do
      !$acc parallel loop collapse(3)
      do k = 2, nz - 1
        do j = 2, ny - 1
          do i = 2, nx - 1
            ex(i,j,k) = ca(i,j,k) * ex(i,j,k) + cb(i,j,k) * (hz(i,j,k) - hz(i,j-1,k) - hy(i,j,k) + hy(i,j,k-1))
            ey(i,j,k) = ca(i,j,k) * ey(i,j,k) + cb(i,j,k) * (hx(i,j,k) - hx(i,j,k-1) - hz(i,j,k) + hz(i-1,j,k))
            ez(i,j,k) = ca(i,j,k) * ez(i,j,k) + cb(i,j,k) * (hy(i,j,k) - hy(i-1,j,k) - hx(i,j,k) + hx(i,j-1,k))
          end do
        end do
      end do
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data
  call report('yee', t, checksum(ex, n, 1) + checksum(ey, n, 2) + checksum(ez, n, 3))
end program yee
