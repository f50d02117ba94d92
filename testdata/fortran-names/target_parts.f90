! A `target` dummy argument may be an element or a component of another.
module target_parts_data
  implicit none
  type cell
    integer :: x, row(50)
  end type
  integer, target :: shared(50)
contains
  subroutine read_element(a, x)
    integer, target :: a(:), x
    integer :: i
    !$acc kernels
    do i = 1, size(a)
      a(i) = x + 1
    end do
    !$acc end kernels
  end subroutine

  subroutine write_element(x)
    integer, target :: x
    !$acc kernels
    x = 4
    shared(1) = shared(3)
    !$acc end kernels
  end subroutine

  subroutine beside_pointer(p, x)
    integer, pointer :: p(:)
    integer, target :: x
    integer :: i
    !$acc data copy(p, x)
    !$acc serial
    do i = 1, size(p)
      p(i) = x + 1
    end do
    !$acc end serial
    !$acc end data
  end subroutine

  subroutine read_component(cells, x)
    type(cell), target :: cells(:)
    integer, target :: x
    integer :: i
    !$acc kernels
    do i = 1, size(cells)
      cells(i)%x = x + 1
    end do
    !$acc end kernels
  end subroutine

  subroutine read_record(cells, one)
    type(cell), target :: cells(:), one
    integer :: i
    !$acc kernels
    do i = 1, size(cells)
      cells(i)%x = one%x + 1
    end do
    !$acc end kernels
  end subroutine

  subroutine scan_row(cells, row)
    type(cell), target :: cells(:)
    integer, target :: row(:)
    integer :: i
    !$acc kernels
    do i = 2, size(row)
      row(i) = cells(1 + i / 100)%row(i - 1) + 1
    end do
    !$acc end kernels
  end subroutine
end module

program target_parts
  use target_parts_data
  implicit none
  type(cell), target :: cells(20)
  integer, target :: apart
  integer, pointer :: p(:)

  shared = 0
  call read_element(shared, shared(3))
  if (any(shared(:3) /= 1) .or. any(shared(4:) /= 2)) error stop 1
  apart = 6
  call read_element(shared, apart)
  if (any(shared /= 7)) error stop 2
  call write_element(shared(3))
  if (any(shared(:3) /= [4, 7, 4])) error stop 3
  shared = 0
  p => shared
  call beside_pointer(p, shared(3))
  if (shared(50) /= 2) error stop 4
  cells = cell(0, 0)
  call read_component(cells, cells(3)%x)
  if (cells(20)%x /= 2) error stop 5
  cells = cell(0, 0)
  call read_record(cells, cells(3))
  if (cells(20)%x /= 2) error stop 6
  call scan_row(cells, cells(1)%row)
  if (cells(1)%row(50) /= 49) error stop 7
end program
