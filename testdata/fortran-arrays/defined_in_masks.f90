! The program's own assignments in `where` and `forall`, and with a character on either side.
module counters
  implicit none
  type counter
    integer :: n = 0, stores = 0
  end type
  type flag
    integer :: n
  contains
    procedure :: set_flag
    generic :: assignment(=) => set_flag
  end type
  interface assignment(=)
    module procedure from_integer, from_counter, from_text, to_text, from_row, to_row
  end interface
contains
  elemental subroutine from_integer(c, n)
    type(counter), intent(inout) :: c
    integer, intent(in) :: n
    c%n = n
    c%stores = c%stores + 1
  end subroutine
  elemental subroutine from_counter(c, other)
    type(counter), intent(inout) :: c
    type(counter), intent(in) :: other
    c%n = -1
    c = 2 * other%n
  end subroutine
  elemental subroutine from_text(c, text)
    type(counter), intent(inout) :: c
    character(*), intent(in) :: text
    c = 10 * len(text) + len_trim(text)
  end subroutine
  elemental subroutine to_text(text, c)
    character(*), intent(inout) :: text
    type(counter), intent(in) :: c
    text(2:) = achar(iachar('0') + mod(c%n, 10))
  end subroutine
  pure subroutine from_row(c, row)
    type(counter), intent(inout) :: c
    real, intent(in) :: row(:)
    c = nint(sum(row))
  end subroutine
  pure subroutine to_row(row, c)
    real, intent(inout) :: row(:)
    type(counter), intent(in) :: c
    row = row + c%n
  end subroutine
  elemental subroutine set_flag(f, is_set)
    class(flag), intent(inout) :: f
    logical, intent(in) :: is_set
    f%n = merge(1, 2, is_set)
  end subroutine
end module

program defined_in_masks
  use counters
  implicit none
  type(counter) :: c(4), d(4)
  type(flag) :: flags(4)
  character(3) :: words(4)
  real :: m(2, 4)
  integer :: i, k(4)

  k = [1, 2, 3, 4]
  words = ['a  ', 'bb ', 'ccc', 'd  ']
  m = 1
  flags%n = 0
  !$acc kernels
  where (k > 2)
    c = 10 * k
  elsewhere (k == 1)
    c = 7
  elsewhere
    c = words
  end where
  where (k /= 2) flags = k > 3
  !$acc end kernels
  if (any(c%n /= [7, 32, 30, 40]) .or. any(c%stores /= 1)) error stop 1
  if (any(flags%n /= [2, 0, 2, 1])) error stop 2

  ! Every right side and mask is read before the first call.
  !$acc kernels
  where (c(4:1:-1)%n > 10) c = c(4:1:-1)
  !$acc end kernels
  if (any(c%n /= [80, 60, 64, 40])) error stop 3
  !$acc serial
  forall (i=1:3, c(i + 1)%n < 81) c(i) = c(i + 1)
  !$acc end serial
  if (any(c%n /= [120, 128, 80, 40]) .or. any(c%stores /= [3, 3, 3, 1])) error stop 4

  !$acc kernels
  forall (i=1:4)
    m(:, i) = c(i)
    d(i) = m(:, 5 - i)
  end forall
  !$acc end kernels
  if (any(m(2, :) /= c%n + 1) .or. any(d%n /= [82, 162, 258, 242])) error stop 5

  !$acc kernels
  where (k /= 2) words = d
  forall (i=1:2) c(i) = words(i)(:i + 1)
  c(3) = 'x' // trim(words(1))
  d = words
  words(2) = c(3)
  !$acc end kernels
  if (any(words /= ['a2', 'b3', 'c8', 'd2']) .or. any(c(:3)%n /= [22, 32, 33])) error stop 6
  if (any(d%n /= 32)) error stop 7
end program
