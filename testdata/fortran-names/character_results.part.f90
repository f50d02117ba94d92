module character_results_library
  implicit none
  type tag
    integer :: id
  contains
    procedure :: label
    procedure :: negated
    generic :: operator(-) => negated
  end type
  interface operator(//)
    module procedure with_digit, weight
  end interface
  interface twice
    module procedure twice_text, twice_number
  end interface
contains
  elemental character(len=3) function digit(k)
    integer, intent(in) :: k
    digit = '<' // achar(48 + mod(k, 10)) // '>'
  end function

  elemental function with_digit(text, k) result(joined)
    character(*), intent(in) :: text
    integer, intent(in) :: k
    character(len(text) + 1) :: joined
    joined = text // achar(48 + k)
  end function

  elemental integer function weight(text, x)
    character(*), intent(in) :: text
    real, intent(in) :: x
    weight = int(x) * len(text) + iachar(text(1:1))
  end function

  function twice_text(text)
    character(*), intent(in) :: text
    character(2 * len_trim(text)) :: twice_text
    twice_text = trim(text) // text
  end function

  integer function twice_number(k)
    integer, intent(in) :: k
    twice_number = 2 * k
  end function

  character(4) function label(self)
    class(tag), intent(in) :: self
    label = 't' // self%id
  end function

  character(2) function negated(self)
    class(tag), intent(in) :: self
    negated = '-' // self%id
  end function
end module

character*5 function outside(k)
  !$acc routine seq
  integer :: k
  outside = 'out'
  outside(5:5) = achar(48 + k)
end function
