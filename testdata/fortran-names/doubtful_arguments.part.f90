! Procedures that gfortran would copy for, beside others that a statement may mean instead.
module doubtful_procedures
  implicit none
  type point
    real :: x = 1, y = 2
  end type
  type, extends(point) :: solid
  end type
  type, abstract :: base
  end type
  type, extends(base) :: concrete
  end type
  type view
    real, pointer :: v(:) => null()
    real, allocatable :: w(:)
  end type
  interface assignment(=)
    module procedure fill
  end interface
  interface operator(+)
    module procedure is_point_plus, total_plus, base_plus
  end interface
  interface operator(*)
    module procedure total_plus
  end interface
  interface check
    module procedure check_each, check_all
  end interface
  interface view
    module procedure new_view
  end interface
contains
  subroutine fill(to, from)
    type(view), intent(inout) :: to
    real, contiguous, intent(in) :: from(:)
    to%w = from
  end subroutine

  elemental logical function is_point_plus(one, other)
    class(point), intent(in) :: one
    real, intent(in) :: other
    is_point_plus = same_type_as(one, point())
  end function

  elemental real function base_plus(one, other)
    class(base), intent(in) :: one
    real, intent(in) :: other
    base_plus = other
  end function

  real function total_plus(one, line)
    type(view), intent(in) :: one
    real, intent(in) :: line(:)
    real :: found
    !$acc kernels
    found = sum(line)
    !$acc end kernels
    total_plus = found
  end function

  impure elemental subroutine check_each(one)
    class(point), intent(in) :: one
    if (same_type_as(one, point())) stop 20
  end subroutine

  subroutine check_all(list, count)
    type(point) :: list(:)
    integer :: count
    if (size(list) /= count) stop 21
  end subroutine

  integer function count_of(list)
    type(point), intent(in) :: list(:)
    count_of = size(list)
  end function

  type(view) function new_view(line, count)
    real, contiguous :: line(:)
    integer :: count
    allocate (new_view%v(count))
  end function

  function reversed(line)
    real, contiguous, intent(in) :: line(:)
    real :: reversed(size(line))
    integer :: i
    do i = 1, size(line)
      reversed(i) = line(size(line) + 1 - i)
    end do
  end function
end module
