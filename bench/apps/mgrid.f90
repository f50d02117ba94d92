! mgrid: cell-centred 3D multigrid V-cycles down to 2^3, red-black smoothing, levels in an array of derived types.
include '../more/support.inc'

module mgrid_kernels
  implicit none
  type level
    integer :: n
    real(8), allocatable :: u(:, :, :), f(:, :, :)
  end type level
  type(level), allocatable :: lev(:)
contains
  subroutine smooth(l, sweeps)
    type(level), intent(inout) :: l
    integer, intent(in) :: sweeps
    integer :: i, j, k, n, s, colour
    n = l%n
    do s = 1, sweeps
      do colour = 0, 1
        !$acc parallel loop gang collapse(2) default(present)
        do k = 1, n
          do j = 1, n
            !$acc loop vector
            do i = 1 + mod(j + k + colour, 2), n, 2
              l%u(i, j, k) = (l%f(i, j, k) + l%u(i - 1, j, k) + l%u(i + 1, j, k) + l%u(i, j - 1, k) &
                              + l%u(i, j + 1, k) + l%u(i, j, k - 1) + l%u(i, j, k + 1)) * (1d0 / 6d0)
            end do
          end do
        end do
      end do
    end do
  end subroutine smooth

  subroutine restrict(n, u, f, uc, fc)
    integer, intent(in) :: n
    real(8), intent(in) :: u(0:, 0:, 0:), f(0:, 0:, 0:)
    real(8), intent(inout) :: uc(0:, 0:, 0:), fc(0:, 0:, 0:)
    integer :: i, j, k, a, b, c
    real(8) :: r
    !$acc parallel loop collapse(3) private(r) default(present)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          r = 0d0
          do c = 2 * k - 1, 2 * k
            do b = 2 * j - 1, 2 * j
              do a = 2 * i - 1, 2 * i
                r = r + f(a, b, c) - 6d0 * u(a, b, c) + u(a - 1, b, c) + u(a + 1, b, c) &
                    + u(a, b - 1, c) + u(a, b + 1, c) + u(a, b, c - 1) + u(a, b, c + 1)
              end do
            end do
          end do
          fc(i, j, k) = 0.25d0 * r
          uc(i, j, k) = 0d0
        end do
      end do
    end do
  end subroutine restrict

  subroutine prolong(n, uc, u)
    integer, intent(in) :: n
    real(8), intent(in) :: uc(0:, 0:, 0:)
    real(8), intent(inout) :: u(0:, 0:, 0:)
    integer :: i, j, k
    !$acc parallel loop collapse(3) default(present)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          u(i, j, k) = u(i, j, k) + uc((i + 1) / 2, (j + 1) / 2, (k + 1) / 2)
        end do
      end do
    end do
  end subroutine prolong

  recursive subroutine vcycle(m)
    integer, intent(in) :: m
    call smooth(lev(m), 2)
    if (m > 1) then
      call restrict(lev(m - 1)%n, lev(m)%u, lev(m)%f, lev(m - 1)%u, lev(m - 1)%f)
      call vcycle(m - 1)
      call prolong(lev(m)%n, lev(m - 1)%u, lev(m)%u)
    end if
    call smooth(lev(m), 2)
  end subroutine vcycle
end module mgrid_kernels

program mgrid
  use support
  use mgrid_kernels
  implicit none
  real(8) :: t(runs), start
  integer :: top, m, n, run, s, steps

  top = merge(4, 8, small_case()); steps = merge(1, 6, small_case())
  allocate (lev(top))
  do m = 1, top
    n = 2**m
    lev(m)%n = n
    allocate (lev(m)%u(0:n + 1, 0:n + 1, 0:n + 1), lev(m)%f(0:n + 1, 0:n + 1, 0:n + 1), source=0d0)
  end do
  call fill(lev(top)%f, size(lev(top)%f), 1, -1d0, 1d0)
  !$acc enter data copyin(lev)
  do m = 1, top
    !$acc enter data copyin(lev(m)%u, lev(m)%f)
  end do

  do run = 1, runs
    start = now()
    do s = 1, steps
      call vcycle(top)
    end do
    !$acc wait
    t(run) = now() - start
  end do

  !$acc update self(lev(top)%u)
  call report('mgrid', t, checksum(lev(top)%u, size(lev(top)%u), 1))
end program mgrid
