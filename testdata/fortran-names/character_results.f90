! with: character_results.part.f90
program character_results
  use character_results_library
  implicit none
  character(5), external :: outside
  !$acc routine(outside) seq
  character(12) :: s(8), t(4), r(9)
  character(2) :: letters(4)
  integer :: i, k(4), numbers(4), calls
  type(tag) :: item

  !$acc parallel loop
  do i = 1, 8
    s(i) = stars(i - 1) // digit(i)
  end do
  if (any(s /= [character(12) :: (repeat('*', i - 1) // digit(i), i = 1, 8)])) error stop 1

  letters = ['a ', 'b ', 'c ', 'd ']
  k = [1, 2, 3, 4]
  !$acc kernels
  t = letters // 'x' // k // 7
  numbers = letters // 'x' // 3.0
  !$acc end kernels
  if (any(t /= ['a x17', 'b x27', 'c x37', 'd x47'])) error stop 2
  if (any(numbers /= [106, 107, 108, 109])) error stop 3
  !$acc kernels
  letters = swapped(letters(4:1:-1))
  where (k > 2) t = digit(k) // 0
  !$acc end kernels
  if (any(letters /= [' d', ' c', ' b', ' a'])) error stop 4
  if (any(t /= ['a x17', 'b x27', '<3>0 ', '<4>0 '])) error stop 5

  item%id = 6
  calls = 0
  !$acc serial copy(calls, numbers)
  r(1) = twice(twice('ab  '))
  r(2) = item%label() // (-item)
  r(3) = outside(twice(2))
  r(4) = countdown(3)
  r(5:6) = pair('q')
  r(7) = counted(calls)
  r(8) = last_of(letters // 'z')
  r(9) = 'no'
  select case (digit(2))
  case ('<2>')
    if (digit(1) < digit(2)) r(9) = 'yes'
  end select
  numbers(1) = len(stars(5)) + index(digit(7), '7')
  !$acc end serial
  if (any(r /= [character(12) :: 'abababab', 't6  -6', 'out 4', '321', 'q1', 'q2', 'once', ' az', 'yes'])) error stop 6
  if (calls /= 1 .or. numbers(1) /= 7) error stop 7
contains
  function stars(n)
    integer, intent(in) :: n
    character(n) :: stars
    integer :: j
    do j = 1, n
      stars(j:j) = '*'
    end do
  end function

  elemental character(2) function swapped(text)
    character(2), intent(in) :: text
    swapped = text(2:2) // text(1:1)
  end function

  recursive function countdown(n) result(text)
    integer, intent(in) :: n
    character(6) :: text
    text = ''
    if (n == 0) return
    text = achar(48 + n) // countdown(n - 1)
  end function

  function pair(text)
    character(*), intent(in) :: text
    character(len(text) + 1) :: pair(2)
    pair = text // [1, 2]
  end function

  character(4) function counted(total)
    integer :: total
    total = total + 1
    counted = 'once'
  end function

  function last_of(texts)
    character(*), intent(in) :: texts(:)
    character(len(texts)) :: last_of
    last_of = texts(size(texts))
  end function
end program
