! Under -gpu=mem:unified, module, common and local data need no clause and no update.
! flags: -gpu=mem:unified
module fields
  implicit none
  type view
    real, pointer :: v(:)
  end type
  real, target :: fixed(100)
  real :: scale = 1
  real, allocatable :: offsets(:)
  !$acc declare create(scale, offsets)
contains
  real function scaled(x, i)
    !$acc routine seq
    real, value :: x
    integer, value :: i
    scaled = scale * x + offsets(i)
  end function
end module

program unified
  use fields
  implicit none
  real, target :: local(100), shared(100)
  common /block/ shared
  type(view) :: views(3)
  real :: total
  integer :: i, k

  views(1)%v => fixed
  views(2)%v => local
  views(3)%v => shared
  offsets = [(i, i = 1, 100)]
  !$acc data create(fixed, local, shared)
  scale = 2
  fixed = 1; local = 2; shared = 3
  !$acc parallel loop collapse(2)
  do k = 1, 3
    do i = 1, 100
      views(k)%v(i) = scaled(views(k)%v(i), i)
    end do
  end do
  if (fixed(5) /= 7 .or. local(6) /= 10 .or. shared(100) /= 106) stop 1
  !$acc kernels async
  total = sum(local - fixed)
  shared(1:2) = total
  !$acc end kernels
  !$acc wait
  if (total /= 200 .or. shared(2) /= 200) stop 2
  !$acc end data
end program
