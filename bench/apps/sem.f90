! sem: a spectral-element Laplacian (as Nekbone's ax): a gang for each element, with work arrays that its lanes share.
include '../more/support.inc'

module sem_kernels
  implicit none
  integer, parameter :: n = 8
contains
  subroutine ax(nel, d, g, u, w)
    integer, intent(in) :: nel
    real(8), intent(in) :: d(n, n), g(n, n, n, 6, nel), u(n, n, n, nel)
    real(8), intent(out) :: w(n, n, n, nel)
    real(8) :: ur(n, n, n), us(n, n, n), ut(n, n, n), r, s, t
    integer :: e, i, j, k, l
    !$acc parallel loop gang private(ur, us, ut) present(d, g, u, w)
    do e = 1, nel
      !$acc loop vector collapse(3) private(r, s, t)
      do k = 1, n
        do j = 1, n
          do i = 1, n
            r = 0d0; s = 0d0; t = 0d0
            !$acc loop seq
            do l = 1, n
              r = r + d(i, l) * u(l, j, k, e)
              s = s + d(j, l) * u(i, l, k, e)
              t = t + d(k, l) * u(i, j, l, e)
            end do
            ur(i, j, k) = g(i, j, k, 1, e) * r + g(i, j, k, 2, e) * s + g(i, j, k, 3, e) * t
            us(i, j, k) = g(i, j, k, 2, e) * r + g(i, j, k, 4, e) * s + g(i, j, k, 5, e) * t
            ut(i, j, k) = g(i, j, k, 3, e) * r + g(i, j, k, 5, e) * s + g(i, j, k, 6, e) * t
          end do
        end do
      end do
      !$acc loop vector collapse(3) private(r)
      do k = 1, n
        do j = 1, n
          do i = 1, n
            r = 0d0
            !$acc loop seq
            do l = 1, n
              r = r + d(l, i) * ur(l, j, k) + d(l, j) * us(i, l, k) + d(l, k) * ut(i, j, l)
            end do
            w(i, j, k, e) = r
          end do
        end do
      end do
    end do
  end subroutine ax
end module sem_kernels

program sem
  use support
  use sem_kernels
  implicit none
  real(8), allocatable :: g(:, :, :, :, :), u(:, :, :, :), w(:, :, :, :)
  real(8) :: d(n, n), t(runs), start
  integer :: nel, run, s, steps

  nel = merge(13, 10007, small_case()); steps = merge(1, 50, small_case())
  allocate (g(n, n, n, 6, nel), u(n, n, n, nel), w(n, n, n, nel))
  call fill(d, size(d), 1, -1d0, 1d0)
  call fill(g, size(g), 2, 0d0, 1d0)
  call fill(u, size(u), 3, -1d0, 1d0)

  !$acc data copyin(d, g, u) copyout(w)
  do run = 1, runs
    start = now()
    do s = 1, steps
      call ax(nel, d, g, u, w)
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data

  call report('sem', t, checksum(w, size(w), 1))
end program sem
