! Modules, renaming, host association, implicit typing, and names that hide intrinsics or keywords.
module precisions
  integer, parameter :: wp = kind(1d0)
end module

module storage
  use precisions
  implicit none
  private
  integer, public :: count
  real(wp), allocatable, public :: field(:)
  real(wp) :: scale = 100
  real(wp), parameter, public :: half = 1 / 2.0_wp
end module

subroutine fill
  use storage, n => count, values => field
  implicit double precision(a-h, o-z)
  ! Not the module's, which is private; nor `field`, which is renamed.
  scale = 3
  field = 0.25d0
  !$acc parallel loop copyout(values) copyin(half)
  do i = 1, n
    values(i) = scale * i + half + field
  end do
end subroutine

subroutine hiding(size, loc, rank)
  integer size, loc, lbound
  dimension rank(size), allocated(2)
  common /shared/ offset, table(3)
  lbound = 1
  allocated = 2
  !$acc parallel loop if(size > 0)
  do if = lbound, size
    rank(if) = loc + offset + allocated(2) + table(2)
  end do
end subroutine

program names
  use storage, only: count, field
  implicit none
  type point
    integer :: total
    logical :: offload
  end type
  interface
    subroutine fill
      real :: total
    end subroutine
  end interface
  real(8) :: total
  real :: ranks(4), offset, table(3)
  type(point) :: settings
  common /shared/ offset, table

  count = 10
  allocate (field(count))
  call fill
  settings = point(2, .true.)
  call add_up
  if (total /= 172.5d0) error stop 1

  offset = 0.5; table = [1, 20, 300]
  call hiding(4, 7, ranks)
  if (any(ranks /= 29.5)) error stop 2

  block
    integer :: total(3)
    !$acc kernels
    total = count
    !$acc end kernels
    if (any(total /= 10)) error stop 3
  end block
contains
  subroutine add_up
    integer :: i
    total = 0
    !$acc parallel loop reduction(+:total) if(settings%offload) num_gangs(settings%total)
    do i = 1, count
      total = total + field(i)
    end do
  end subroutine
end program
