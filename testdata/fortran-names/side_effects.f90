! A function runs once for each reference, and a callee's stores reach the right variable.
module effects
  implicit none
  real :: chain(100)
contains
  integer function next(k)
    integer :: k
    k = k + 1
    next = k
  end function
  subroutine double(x, y)
    real :: x, y
    y = 2 * x
  end subroutine
  subroutine bump(k)
    !$acc routine seq
    integer :: k
    !$acc atomic
    k = k + 1
  end subroutine
  real function before(i)
    integer :: i
    before = chain(i - 1)
  end function
end module

program side_effects
  use effects
  implicit none
  real :: a(1000), t
  integer :: i, k, r(5)

  k = 0
  !$acc serial copy(k)
  r = next(k)
  r(1) = next(k)**2
  r(2) = modulo(next(k), 7)
  do while (next(k) < 10)
  end do
  !$acc end serial
  if (k /= 10 .or. any(r /= [4, 3, 1, 1, 1])) error stop 1

  !$acc parallel loop copy(k)
  do i = 1, 1000
    call double(real(i), t)
    a(i) = t
    call bump(k)
  end do
  if (k /= 1010 .or. any(a /= [(2 * i, i=1, 1000)])) error stop 2

  chain = 1
  !$acc kernels
  do i = 2, 100
    chain(i) = before(i) + 1
  end do
  !$acc end kernels
  if (chain(100) /= 100) error stop 3
end program
