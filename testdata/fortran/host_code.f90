! Host code that accc does not translate, around directives and a wait.
module shapes
  use iso_c_binding
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  type, extends(shape) :: square
    real :: side = 2
    real, allocatable :: marks(:)
  contains
    procedure :: area
  end type square
  abstract interface
    pure real function measure(self)
      import
      class(shape), intent(in) :: self
    end function
  end interface
  interface operator(.times.)
    module procedure times
  end interface
  enum, bind(c)
    enumerator :: red = 1, green
  end enum
contains
  pure real function area(self)
    class(square), intent(in) :: self
    area = self%side**2
  end function

  elemental integer(c_int) function times(a, b) result(product)
    integer, intent(in) :: a, b
    product = a * b
  end function

  recursive function filled(item, strided, anything, absent, callback, n) result(values)
    class(shape) :: item
    real :: strided(:, :), anything(..), height
    real, optional :: absent(:)
    real, external :: callback
    integer, value :: n
    real :: values(n)
    type(square) :: local, several(2)
    character(:), allocatable :: words(:)
    real, pointer :: nowhere(:) => null()
    integer :: i

    select type (it => item)
    type is (square)
      height = it%area()
      !$acc parallel loop async if(.not. present(absent) .and. 'a' /= "b")
      do i = 1, n
        values(i) = height + strided(2, i)
      end do
      !$acc wait
    class default
      call keep(local, callback(height))
    end select
  end function

  subroutine keep(item, value)
    type(square) :: item
    real :: value
    item%side = value
  end subroutine
end module

program host_code
  use shapes
  implicit none
  intrinsic :: sqrt
  type(square) :: tile
  real :: grid(4, 3), end(3), where
  integer :: i, do

  forall (i=1:4) grid(i, :) = i .times. green
  where (grid > 7)
    grid = 0
  else where
    grid = -grid
  end where
  where = 1; do = 2
  end = filled(tile, grid(::2, :), where, callback=sqrt, n=3)
  !$acc kernels
  end(do) = end(do) * 2 + where
  !$acc end kernels
  if (any(end /= [-2, -3, -2])) error stop 1
end program
