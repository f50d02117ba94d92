! What names, types and calls cannot do on the device is refused at its line.
module hidden
  implicit none
  real :: counter
  real, private :: secret
  type box
    real, allocatable :: v(:)
    character(4) :: name
    class(*), allocatable :: anything
    procedure(peek), pointer, nopass :: action
    real :: x
  contains
    procedure :: size_of
  end type
contains
  real function peek()
    peek = secret
  end function
  subroutine count()
    counter = counter + 1
  end subroutine
  integer function size_of(self)
    class(box) :: self
    size_of = 1
  end function
  subroutine share()
    real :: first, second(2)
    common /block/ first, second
    second = 1
  end subroutine
  subroutine store()
    real :: only
    common /other/ only
    only = 1
  end subroutine
  function pair(n)
    integer, intent(in) :: n
    real :: pair(n)
    pair = 1
  end function
  subroutine square(a)
    real :: a(2, 2)
    a = 0
  end subroutine
  subroutine apply(f)
    real, external :: f
  end subroutine
  subroutine locals(k)
    !$acc routine seq
    real, save :: kept
    real, allocatable :: grown(:)
    real :: own
    type(box) :: b
    character(2) :: word
    integer :: k
    kept = 1           ! error: the saved variable `kept`
    grown(1) = 1       ! error: the allocatable variable `grown`
    b%x = 1            ! error: a new variable with allocatable components
    word = 'ab'        ! error: a character variable of device code
    do k = 1, 2        ! error: `k` as a loop's index
    end do
    call inner()
  contains
    subroutine inner()
      own = 1          ! error: a variable of the routine around this one
    end subroutine
  end subroutine
end module

subroutine refused(a, one, many)
  use hidden
  implicit none
  real :: a(:, :), x
  real, pointer :: p(:)
  class(box) :: one, many(:)
  type(box) :: b, c(2)
  real :: three(3)
  common /block/ three

  !$acc serial
  x = peek()           ! error: `secret`, which this procedure cannot see
  call count()         ! error: changes the module variable `counter`
  call elsewhere(x)    ! error: a call of `elsewhere` from device code
  a(:, 1) = pair(2)    ! error: `pair`, which gives an array of varying size
  call share()         ! error: which this procedure does not declare alike
  call store()         ! error: changes the common scalar `only`
  call square(a)       ! error: an array that may have gaps
  call apply(peek)     ! error: the procedure `peek`
  x = one%size_of()    ! error: a polymorphic call of `size_of`
  x = many(1)%x        ! error: the polymorphic variable `many`
  x = b%action()       ! error: the procedure component `action`
  b = c(1)             ! error: a type with allocatable components
  b%name = 'abcd'      ! error: a character
  p => null()          ! error: pointer assignment
  select type (one)    ! error: `select type` in device code
  end select
  !$acc end serial

  !$acc update self(c(:)%x)          ! error: a component of an array section in a clause
  !$acc update self(b%anything)      ! error: the polymorphic variable `anything`
  !$acc update self(b%missing)       ! error: no component `missing`
  !$acc serial private(b%x)          ! error: a private copy of the component
  !$acc end serial
  !$acc serial private(b)            ! error: which has allocatable components
  !$acc end serial
  !$acc serial private(p)            ! error: in `private` or `reduction`
  !$acc end serial
  associate (y => x)
    !$acc serial
    x = 1                            ! error: which may overlap
    y = y + 1
    !$acc end serial
  end associate
end subroutine
