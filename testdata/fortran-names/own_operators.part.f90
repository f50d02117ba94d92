module tallies
  implicit none
  type tally
    integer :: n
  contains
    procedure :: joined, with_text
    procedure, pass(b) :: after_text
    generic :: operator(//) => joined, with_text, after_text
  end type
  interface operator(//)
    module procedure digits
  end interface
  interface operator(/)
    module procedure over
  end interface
  interface operator(/=)
    module procedure differs
  end interface
contains
  elemental type(tally) function joined(a, b)
    class(tally), intent(in) :: a, b
    joined%n = 2 * a%n + b%n
  end function
  elemental type(tally) function with_text(a, b)
    class(tally), intent(in) :: a
    character(*), intent(in) :: b
    with_text%n = 10 * a%n + len_trim(b)
  end function
  type(tally) function after_text(a, b)
    character(*), intent(in) :: a
    class(tally), intent(in) :: b
    after_text%n = 100 * len(a) + b%n
  end function
  pure integer function digits(a, b)
    integer, intent(in) :: a, b
    digits = 10 * a + b
  end function
  type(tally) function over(a, b)
    type(tally), intent(in) :: a, b
    over%n = a%n / b%n
  end function
  logical function differs(a, b)
    type(tally), intent(in) :: a
    character(*), intent(in) :: b
    differs = a%n /= len(b)
  end function
end module
