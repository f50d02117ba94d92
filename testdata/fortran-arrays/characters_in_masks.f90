! Characters assigned in `where` and `forall`, and their `max` and `min`.
program characters_in_masks
  implicit none
  type person
    character(4) :: name
    integer :: age
  end type
  character(6) :: words(4), line, found(4, 3)
  character(12) :: long
  type(person) :: people(4)
  integer :: i, j, k(4), length

  k = [1, 2, 3, 4]
  words = ['one', '   ', 'ten', '   ']
  line = 'abcdef'
  !$acc kernels
  where (words == '')
    words = 'none'
  elsewhere
    words = words(:)(2:3) // words
  end where
  where (k > 1) words = words(4:1:-1)
  forall (i=1:6) line(i:i) = line(7 - i:7 - i)
  forall (i=1:4, k(i) /= 3) words(i)(2:) = trim(words(5 - i)) // '!'
  people%name = '?'
  where (k < 3) people%name = adjustr(words(:)(1:4))
  !$acc end kernels
  if (line /= 'fedcba') error stop 1
  if (any(words /= ['nneone', 'enone!', 'none  ', 'nneone'])) error stop 2
  if (any(people%name /= ['nneo', 'enon', '?   ', '?   '])) error stop 3

  !$acc parallel loop
  do j = 1, 3
    found(:, j) = '.'
    where (k > j) found(:, j) = line(j:)
    forall (i=1:j) found(i, j)(i:i + 1) = words(i)
  end do
  if (any(found(:, 2) /= ['nn    ', '.en   ', 'edcba ', 'edcba '])) error stop 4

  long = 'nneone     z'
  !$acc kernels
  found(:, 1) = max(words, 'nn', line)
  found(:, 2) = min(a2=words, a1='no') // '|'
  words(1) = min('b', 'ab', 'abc') // '|'
  length = len(max('z', line)) + index(max(words(4), long), 'z')
  !$acc end kernels
  if (any(found(:, 1) /= ['nneone', 'nn    ', 'none  ', 'nneone'])) error stop 5
  if (any(found(:, 2) /= ['nneone', 'enone!', 'no    ', 'nneone'])) error stop 6
  if (words(1) /= 'ab |' .or. length /= 18) error stop 7
end program
