module vectors
  implicit none
  private
  real, parameter :: secret = 10
  real, public :: table(3) = [1, 2, 3]
  type, public :: vector
    character(:), allocatable :: unused
    class(*), pointer :: anything(:)
    real :: x(2)
  end type
  type, public :: pair
    integer :: a = 5, b
  contains
    procedure :: total
  end type
  type(pair), public, parameter :: unit = pair(1, 2)
  public :: operator(*), assignment(=), look_up, separate, fill
  interface operator(*)
    module procedure times
  end interface
  interface assignment(=)
    module procedure from_integer
  end interface
  interface look_up
    module procedure entry_of
  end interface
  interface
    module subroutine fill(x)
      real :: x(:)
    end subroutine
    pure module real function separate(k)
      integer, intent(in) :: k
    end function
  end interface
contains
  real function entry_of(k)
    integer, intent(in) :: k
    entry_of = table(k) * helper()
  end function
  real function helper()
    helper = secret
  end function
  type(pair) function times(k, p)
    integer, intent(in) :: k
    type(pair), intent(in) :: p
    times%b = k * p%b
  end function
  subroutine from_integer(p, k)
    type(pair), intent(out) :: p
    integer, intent(in) :: k
    p%b = k
  end subroutine
  integer function total(self)
    class(pair) :: self
    total = self%a + self%b
  end function
end module
