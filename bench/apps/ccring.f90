! ccring: the coupled-cluster ring term, r(a,b,i,j) += t2(a,c,i,k) w(b,c,j,k).
include '../more/support.inc'

program ccring
  use support
  implicit none
  real(8), allocatable, dimension(:, :, :, :) :: r, t2, w
  real(8) :: tmp
  integer :: nv, no, n, a, b, c, i, j, k
  real(8) :: t(runs), start
  integer :: run, s, steps
  nv = 76; no = 20; steps = 14
  if (small_case()) then
    nv = 19; no = 3; steps = 1
  end if
  n = nv * nv * no * no
  allocate (r(nv, nv, no, no), t2(nv, nv, no, no), w(nv, nv, no, no))
  call fill(r, n, 1, -1d0, 1d0); call fill(t2, n, 2, -0.1d0, 0.1d0); call fill(w, n, 3, -1d0, 1d0)
  !$acc data copy(r) copyin(t2, w)
  do run = 1, runs
    start = now()
    do s = 1, steps
      !$acc parallel loop collapse(4) private(tmp)
      do j = 1, no
        do i = 1, no
          do b = 1, nv
            do a = 1, nv
              tmp = 0
              do k = 1, no
                do c = 1, nv
                  tmp = tmp + t2(a, c, i, k) * w(b, c, j, k)
                end do
              end do
              r(a, b, i, j) = r(a, b, i, j) + tmp
            end do
          end do
        end do
      end do
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data
  call report('ccring', t, checksum(r, n, 1))
end program ccring
