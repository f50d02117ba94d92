! Quiet code waits once, at its end, and no jump leaves a span open.
! targets: device
! flags: -std=legacy
! env: NV_ACC_NOTIFY=4
! no-stderr: function=step line=
! stderr: function=last line=
! stderr: function=alone line=
module chain
  implicit none
  integer :: a(8) = 0
  type plan
    integer :: by(2) = 1
  end type
contains
  subroutine follow(it)
    type(plan), intent(in) :: it
    call step(it%by(2))
  end subroutine
  subroutine step(by)
    integer, intent(in) :: by
    integer :: i
    !$acc parallel loop present(a)
    do i = 1, size(a)
      a(i) = a(i) + max(by, 0)
    end do
  end subroutine
  subroutine last()
    !$acc serial present(a)
    a(1) = a(1) + 1
    !$acc end serial
  end subroutine
  subroutine alone()
    !$acc serial present(a)
    a(2) = -a(2)
    !$acc end serial
  end subroutine
  integer function double(k)
    integer, intent(in) :: k
    double = 2 * k
  end function
end module

subroutine jumps(way)
  use chain
  implicit none
  integer :: way, t, u
  if (way == 1) go to 20
  outer: do t = 1, 3
    flush (6); call step(1); call last()
    if (way == 2) exit outer
    call step(1); call last()
    if (way == 3) return
    if (way == 4) cycle
    call step(1); call last()
  end do outer
  do 10 t = 1, 2
    flush (6)
    do 10 u = 1, 2
      call step(1)
      call last()
10 call last()
  call last()
20 call last()
end subroutine

program deferred_waits
  use chain
  implicit none
  integer :: t
  type(plan) :: p
  !$acc data copy(a)
  !GCC$ unroll 2
  do t = 1, 10
    if (t > 3 .and. .not. t == 4) exit
    select case (t)
    case (2)
      call step(double(t))
    case (3)
      call follow(p)
    case default
      if (sqrt(real(t)) > 0.) call step(by=1)
    end select
  end do
  call last()
  flush (6)
  do t = 1, 4
    call jumps(t)
  end do
  call alone()
  flush (6)
  !$acc end data
  if (a(3) /= 7 + 0 + 5 + 2 + 10 .or. a(2) /= -24) error stop 1
  if (a(1) /= 24 + 1 + 1 + 11 + 2 + 16) error stop 2
end program
