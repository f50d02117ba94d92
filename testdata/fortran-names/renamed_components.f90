! An `associate` name or a pointer for a component, in a construct that also uses the whole record.
module states
  implicit none
  type state
    real :: scale
    real :: fixed(8)
    real, allocatable :: u(:)
  end type
  type cell
    real :: x, y
  end type
contains
  pure real function total(s, i)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    total = s%scale * s%fixed(i)
  end function
  pure real function element(s, i)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    element = s%u(i)
  end function
end module

program renamed_components
  use states
  implicit none
  type(state), target :: aimed_at
  type(state) :: s
  real, pointer :: p
  type(cell) :: cells(8), c
  real :: seen(3)
  integer :: i

  s = state(2, [(i, i = 1, 8)], [(0, i = 1, 8)])
  associate (u => s%u, fixed => s%fixed, scale => s%scale)
    !$acc parallel loop copyin(s)
    do i = 1, 8
      u(i) = total(s, i) + scale
    end do
    if (any(u /= [(2 * i + 2, i = 1, 8)])) error stop 1

    !$acc serial
    seen(1) = total(s, 2)
    scale = 3
    seen(2) = total(s, 2)
    fixed(2) = 10
    seen(3) = total(s, 2)
    !$acc end serial
    if (any(seen /= [4, 6, 30]) .or. s%scale /= 3 .or. s%fixed(2) /= 10) error stop 2

    ! Each trip reads, through the record, what the one before stored through the name.
    !$acc kernels
    do i = 3, 8
      fixed(i) = total(s, i - 1) / 3 + 1
    end do
    !$acc end kernels
    if (s%fixed(8) /= 16) error stop 3

    !$acc data copy(s) copy(s%u)
    !$acc kernels
    do i = 2, 8
      u(i) = element(s, i - 1) + 1
    end do
    u = s%u + total(s, 1)
    !$acc end kernels
    !$acc end data
    if (any(s%u /= [(6 + i, i = 1, 8)])) error stop 4
  end associate

  cells = [(cell(i, 0), i = 1, 8)]
  associate (xs => cells%x, first => cells(1))
    !$acc kernels
    do i = 2, 8
      c = cells(i - 1)
      xs(i) = c%x + 2 * first%x
    end do
    first%y = cells(8)%x
    cells(2) = first
    !$acc end kernels
  end associate
  if (cells(8)%x /= 15 .or. cells(2)%y /= 15) error stop 5

  aimed_at%scale = 1
  aimed_at%fixed = 2
  p => aimed_at%scale
  !$acc serial
  seen(1) = total(aimed_at, 1)
  p = 3
  seen(2) = total(aimed_at, 1)
  !$acc end serial
  if (any(seen(:2) /= [2, 6]) .or. aimed_at%scale /= 3) error stop 6
end program
