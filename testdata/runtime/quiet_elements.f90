! Passing an element of a derived type ends no quiet span, but a loud function in its subscript does.
! minfo: Waits for the regions from here to line 35 are put off
! no-minfo: Waits for the regions from here to line 39 are put off
module levels
  implicit none
  type level
    integer :: u(50)
  end type
  type(level) :: grid(2)
contains
  subroutine raise(it)
    type(level), intent(inout) :: it
    integer :: i
    !$acc parallel loop present(it)
    do i = 1, 50
      it%u(i) = it%u(i) + i
    end do
  end subroutine

  integer function clocked(m)
    integer, intent(in) :: m
    integer :: now
    call system_clock(now)
    clocked = m
  end function
end module

program quiet_elements
  use levels
  integer :: m
  grid(1)%u = 0; grid(2)%u = 1
  !$acc data copy(grid)
  do m = 1, 2
    call raise(grid(m))
  end do
  print *, 'raised'
  do m = 1, 2
    call raise(grid(clocked(m)))
  end do
  !$acc end data
  if (grid(1)%u(50) /= 100 .or. grid(2)%u(3) /= 7) error stop 1
end program
