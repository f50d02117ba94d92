! A part of each element of a present array reaches an assumed-shape dummy with the device's data.
! with: scattered_arguments.part.f90
! flags: -fcheck=bounds
program scattered_arguments
  use scattered_types, only: particle, wide_span, interval => span
  use scattered_kernels, only: add, assign, total, turn, mark, widen, refresh
  implicit none
  type(particle), target :: a(6), grid(3, 2)
  type(wide_span) :: spans(3)
  complex :: z(4)
  character(4) :: words(3)
  real, pointer :: view(:)
  integer :: i, calls

  do i = 1, 6
    a(i)%x = i
  end do
  a%y = 0
  a%v(2) = 0
  a%reach%high = 0
  a%phase = 1
  a%tag = 'abc'
  grid%x = 0
  z = (1, 2)
  words = 'wxyz'
  spans%high = 0
  calls = 0

  ! Absent arrays keep their copies, which do not overlap.
  call assign(a%y, a%x)
  if (any(a%y /= a%x)) stop 1

  !$acc data copy(a, grid, z, words, spans)
  call add(a%x, 10.)
  if (total(a%x) /= 81) stop 2
  call add(a(6:1:-2)%x, 100.)
  call assign(from=a(:)%x, to=a%v(2))
  call add(grid(:, 2:1:-1)%x, 1.)
  call add(z%im, 1.)
  call add(z(2:3)%re, 1.)
  view => a%y
  call add(view, 1.)
  call add(view(2:3), 1.)
  associate (high => a%reach%high)
    call add(high, 5.)
  end associate
  call add(a(next():next() + 1)%y, 20.)
  call widen(a%reach)
  call polymorphic(spans)
  call turn(a(2:)%phase)
  call turn(a%phase)
  call mark(a%tag(2:3))
  call mark(words(:)(3:4))
  call optionally(a)
  call refresh(a%x)
  if (a(2)%x /= 112) stop 3
  !$acc end data

  if (any(a%x /= [11, 112, 13, 114, 15, 116]) .or. any(a%v(2) /= a%x)) stop 4
  if (any(reshape(grid%x, [6]) /= [20, 21, 22, 10, 11, 12])) stop 5
  if (any(z /= [(1, 3), (2, 3), (2, 3), (1, 3)])) stop 6
  if (calls /= 2 .or. any(a%y /= [22, 24, 25, 5, 6, 7])) stop 7
  if (any(a%reach%high /= 6) .or. any(spans%high /= 3)) stop 8
  if (a(1)%phase /= (0, 1) .or. any(a(2:)%phase /= -1)) stop 9
  if (any(a%tag /= 'a*c') .or. any(words /= 'wx*z')) stop 10
contains
  integer function next()
    calls = calls + 1
    next = calls
  end function

  subroutine polymorphic(list)
    class(interval) :: list(:)
    call widen(list)
    call add(list%high, 1.)
    select type (list)
    type is (wide_span)
      call add(list%high, 1.)
    end select
  end subroutine

  subroutine optionally(list, missing)
    type(particle) :: list(:)
    real, optional :: missing(:)
    call assign(list%v(1), missing)
    if (total(list(3:2)%x) /= 0) stop 11
  end subroutine
end program
