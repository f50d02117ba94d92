! `select type` lets a construct use an allocatable or pointer `class` array, and `class(*)`.
program guarded_arrays
  implicit none
  type cell
    real :: x
  end type
  type, extends(cell) :: wet
    real :: q
  end type
  type mesh
    class(cell), allocatable :: cells(:, :)
  end type
  class(cell), allocatable, target :: a(:)
  class(cell), pointer :: p(:)
  class(*), allocatable :: anything(:), one
  type(mesh) :: m
  integer :: i

  allocate (a(0:7), source=wet(1, 2))
  select type (a)
  type is (wet)
    !$acc data copy(a)
    !$acc parallel loop present(a)
    do i = 0, 7
      a(i)%q = a(i)%x + a(i)%q * i
    end do
    !$acc end data
    if (any(a%q /= [(1 + 2 * i, i = 0, 7)])) error stop 1
  end select

  p => a(1::2)
  select type (p)
  class is (cell)
    !$acc kernels
    p%x = 5
    !$acc end kernels
  end select
  select type (part => a(2:3))
  type is (wet)
    !$acc kernels
    part%q = -part%x
    !$acc end kernels
  end select
  select type (a)
  type is (wet)
    if (any(a%x /= [1, 5, 1, 5, 1, 5, 1, 5]) .or. any(a%q /= [1, 3, -1, -5, 9, 11, 13, 15])) error stop 2
  end select

  allocate (m%cells(2, 3), source=wet(3, 4))
  select type (c => m%cells)
  type is (wet)
    !$acc parallel loop
    do i = 1, size(c, 2)
      c(2, i)%x = c(1, i)%q * i
    end do
  end select
  if (any(m%cells(2, :)%x /= [4, 8, 12]) .or. any(m%cells(1, :)%x /= 3)) error stop 3

  allocate (anything, source=[1d0, 2d0, 3d0])
  allocate (one, source=2)
  select type (anything)
  type is (real(8))
    select type (one)
    type is (integer)
      !$acc kernels
      anything = anything * one
      one = 7
      !$acc end kernels
      if (any(anything /= [2, 4, 6]) .or. one /= 7) error stop 4
    end select
  end select
end program
