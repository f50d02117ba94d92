module scattered_types
  implicit none
  type span
    real :: low, high
  end type
  type particle
    real :: x, y, v(3)
    type(span) :: reach
    ! The size of a particle is no multiple of these.
    complex :: phase
    character(3) :: tag
  end type
  type, extends(span) :: wide_span
    real :: extra(2)
  end type
end module

module scattered_kernels
  use scattered_types
  implicit none
  interface add
    module procedure add_line, add_plane
  end interface
contains
  subroutine add_line(line, amount)
    real :: line(:), amount
    !$acc kernels
    line = line + amount
    !$acc end kernels
  end subroutine

  subroutine add_plane(plane, amount)
    real :: plane(0:, :), amount
    integer :: i, j
    !$acc parallel loop collapse(2) present(plane)
    do j = 1, size(plane, 2)
      do i = 0, size(plane, 1) - 1
        plane(i, j) = plane(i, j) + amount * (i + 10 * j)
      end do
    end do
  end subroutine

  subroutine assign(to, from)
    real, intent(out) :: to(:)
    real, intent(in), optional :: from(:)
    if (.not. present(from)) return
    !$acc kernels copyout(to) copyin(from)
    to = from
    !$acc end kernels
  end subroutine

  real function total(line)
    real, intent(in) :: line(:)
    real :: found
    !$acc kernels
    found = sum(line)
    !$acc end kernels
    total = found
  end function

  subroutine turn(phases)
    complex :: phases(:)
    !$acc kernels async(1)
    phases = phases * (0, 1)
    !$acc end kernels
    !$acc wait(1)
  end subroutine

  subroutine mark(words)
    character(*) :: words(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(words)
      words(i)(1:1) = '*'
    end do
  end subroutine

  subroutine widen(spans)
    type(span) :: spans(:)
    !$acc kernels
    spans%high = spans%high + 1
    !$acc end kernels
  end subroutine

  subroutine refresh(line)
    real :: line(:)
    !$acc update self(line)
  end subroutine
end module
