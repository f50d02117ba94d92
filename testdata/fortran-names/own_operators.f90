! Every operator that a program can define, with the grouping that the standard gives it.
! with: own_operators.part.f90
module pairs
  implicit none
  type pair
    integer :: x, y
  end type
  interface operator(+)
    module procedure plus, doubled, letters
  end interface
  interface operator(-)
    module procedure minus
  end interface
  interface operator(*)
    module procedure dot
  end interface
  interface operator(**)
    module procedure minus
  end interface
  interface operator(//)
    module procedure minus
  end interface
  interface operator(.eq.)
    module procedure same, named
  end interface
  interface operator(<)
    module procedure before
  end interface
  interface operator(.le.)
    module procedure same
  end interface
  interface operator(.gt.)
    module procedure before
  end interface
  interface operator(>=)
    module procedure same
  end interface
  interface operator(.and.)
    module procedure plus
  end interface
  interface operator(.or.)
    module procedure minus
  end interface
  interface operator(.eqv.)
    module procedure dot
  end interface
  interface operator(.neqv.)
    module procedure minus
  end interface
  interface operator(.not.)
    module procedure doubled
  end interface
  interface operator(.norm.)
    module procedure norm, width
  end interface
  interface operator(.in.)
    module procedure among
  end interface
contains
  type(pair) function plus(a, b)
    type(pair), intent(in) :: a, b
    plus = pair(a%x + b%x, a%y + b%y)
  end function
  type(pair) function doubled(a)
    type(pair), intent(in) :: a
    doubled = a + a
  end function
  type(pair) function minus(a, b)
    type(pair), intent(in) :: a, b
    minus = pair(a%x - b%x, a%y - b%y)
  end function
  integer function dot(a, b)
    type(pair), intent(in) :: a, b
    dot = a%x * b%x + a%y * b%y
  end function
  logical function same(a, b)
    type(pair), intent(in) :: a, b
    same = a%x == b%x
  end function
  logical function before(a, b)
    type(pair), intent(in) :: a, b
    before = a%x < b%x
  end function
  logical function named(a, b)
    character(*), intent(in) :: a
    type(pair), intent(in) :: b
    named = len(a) == b%x
  end function
  integer function letters(a, b)
    character(*), intent(in) :: a, b
    letters = len(a) + len(b)
  end function
  integer function norm(a)
    type(pair), intent(in) :: a
    norm = abs(a%x) + abs(a%y)
  end function
  integer function width(a)
    character(*), intent(in) :: a
    width = len_trim(a)
  end function
  logical function among(a, b)
    character(*), intent(in) :: a, b(:)
    among = any(a == b)
  end function

  subroutine evaluate(i, words, found)
    !$acc routine seq
    use tallies
    integer, intent(in) :: i
    character(4), intent(in) :: words(3)
    integer, intent(out) :: found(16)
    type(pair) :: a, b, c
    type(tally) :: t, row(3)
    character(8) :: word
    a = pair(i, 2)
    b = pair(3, 5 * i)
    c = pair(2, 1)
    t = tally(i) // tally(3) // tally(5)
    found(1) = t%n
    t = 'ab' // 'c' // t / tally(2) // trim(words(i))
    found(2) = t%n
    row = t // words
    row = row // row(3:1:-1)
    found(3) = row(1)%n + 2 * row(2)%n
    found(4) = i // 2 + 1 // 4
    found(5) = -a * b + (+a) * c
    found(6) = .norm. (a // b // c + a) + 100 * .norm. (a ** b ** c)
    found(7) = .norm. (a .or. .not. b .and. c .neqv. a)
    found(8) = a .or. b .eqv. c
    found(9) = count([a == c, a < c, a <= c, a > b, a .ge. b, words(i)(:2) == a, tally(i) /= 'abc'])
    found(10) = merge(1, 0, i == 1 .or. .norm. a > 4 .and. .norm. words(i) < 4)
    found(11) = words(i)(:i) + 'xy' + 1 * i
    found(12) = merge(1, 0, words(i) .in. words(2:))
    found(13) = merge(1, 0, words(i) .in. ['b  ', 'ccc'])
    word = trim(words(i)) // '-' // words(1)
    found(14) = len_trim(word)
    found(15) = count(words // 'x' == 'bb  x')
    found(16) = .norm. (a - b - c)
  end subroutine
end module

program own_operators
  use pairs
  use tallies
  implicit none
  character(4) :: words(3) = ['a   ', 'bb  ', 'ccc ']
  integer :: i, found(16, 3), expected(16, 3)
  type(tally) :: row(3)

  !$acc parallel loop
  do i = 1, 3
    call evaluate(i, words, found(:, i))
    row(i) = tally(i) // tally(i // 1) // words(i)
  end do
  do i = 1, 3
    call evaluate(i, words, expected(:, i))
  end do
  if (any(found /= expected)) error stop 1
  if (any(row%n /= [131, 252, 373])) error stop 2
end program
