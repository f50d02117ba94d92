! semlap: the spectral-element stiffness operator on hexahedra, by sum factorisation.
include '../more/support.inc'

program semlap
  use support
  implicit none
  integer, parameter :: lx = 6
  real(8), allocatable :: u(:, :, :, :), w(:, :, :, :), g(:, :, :, :, :)
  real(8) :: d(lx, lx), ur(lx, lx, lx), us(lx, lx, lx), ut(lx, lx, lx), wr, ws, wt, tmp
  integer :: nel, n, e, i, j, k, l
  real(8) :: t(runs), start
  integer :: run, s, steps
  nel = 18000; steps = 160
  if (small_case()) then
    nel = 23; steps = 1
  end if
  n = lx**3 * nel
  allocate (u(lx, lx, lx, nel), w(lx, lx, lx, nel), g(lx, lx, lx, 6, nel))
  call fill(u, n, 1, -1d0, 1d0); call fill(g, 6 * n, 2, 0d0, 1d0); call fill(d, lx * lx, 3, -1d0, 1d0)
  !$acc data copyin(u, g, d) copyout(w)
  do run = 1, runs
    start = now()
    do s = 1, steps
      !$acc parallel loop gang private(ur, us, ut)
      do e = 1, nel
        !$acc loop vector collapse(3)
        do k = 1, lx
          do j = 1, lx
            do i = 1, lx
              wr = 0; ws = 0; wt = 0
              do l = 1, lx
                wr = wr + d(i,l) * u(l,j,k,e)
                ws = ws + d(j,l) * u(i,l,k,e)
                wt = wt + d(k,l) * u(i,j,l,e)
              end do
              ur(i,j,k) = g(i,j,k,1,e) * wr + g(i,j,k,2,e) * ws + g(i,j,k,3,e) * wt
              us(i,j,k) = g(i,j,k,2,e) * wr + g(i,j,k,4,e) * ws + g(i,j,k,5,e) * wt
              ut(i,j,k) = g(i,j,k,3,e) * wr + g(i,j,k,5,e) * ws + g(i,j,k,6,e) * wt
            end do
          end do
        end do
        !$acc loop vector collapse(3)
        do k = 1, lx
          do j = 1, lx
            do i = 1, lx
              tmp = 0
              do l = 1, lx
                tmp = tmp + d(l,i) * ur(l,j,k) + d(l,j) * us(i,l,k) + d(l,k) * ut(i,j,l)
              end do
              w(i,j,k,e) = tmp
            end do
          end do
        end do
      end do
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data
  call report('semlap', t, checksum(w, n, 1))
end program semlap
