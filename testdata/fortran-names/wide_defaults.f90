! Default kinds of 8 bytes reach variables, constants, intrinsics and layouts.
! flags: -r8 -i8
program wide_defaults
  implicit none
  type cell
    logical :: is_set
    integer :: count
    real :: x
  end type
  type(cell) :: cells(4)
  double precision :: d(4)
  complex :: z(4)
  integer :: i

  !$acc parallel loop
  do i = 1, 4
    cells(i) = cell(both(i > 2, .true.), int(3e9) * i, 0.1 + real(i) / 3)
    d(i) = 0.1d0
    z(i) = cmplx(0.1, i) + (0.2, 0)
  end do
  do i = 1, 4
    if (cells(i)%is_set .neqv. i > 2) error stop 1
    if (cells(i)%count /= 3000000000 * i .or. abs(cells(i)%x - 0.1 - i / 3.0) > 1e-15) error stop 2
    if (d(i) /= 0.1 .or. z(i) /= cmplx(0.1 + 0.2, i)) error stop 3
  end do
contains
  logical function both(a, b)
    logical :: a, b
    both = a .and. b
  end function
end program
