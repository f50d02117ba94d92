! A scalar that is written under one name is read under another.
program aliased_scalars
  implicit none
  type record
    integer :: n, m
  end type
  type holder
    type(record), pointer :: p
    integer, pointer :: k
  end type
  type(record), target :: t, cells(4)
  type(record), pointer :: p, q
  type(holder) :: h
  integer, target :: s
  integer, pointer :: ps
  integer :: seen(8), i

  t = record(1, 1)
  cells = t
  s = 1
  p => t
  q => t
  h%p => t
  ps => s
  h%k => cells(2)%m

  !$acc serial default(present) copy(seen)
  p%n = 5
  seen(1) = q%n
  !$acc end serial
  if (seen(1) /= 5 .or. t%n /= 5) error stop 1

  !$acc serial copy(t)
  p%n = 6
  seen(1) = t%n
  !$acc end serial
  if (seen(1) /= 6 .or. t%n /= 6) error stop 2

  !$acc kernels
  t%n = 7
  do i = 1, h%p%n
    seen(i) = h%p%n
  end do
  !$acc end kernels
  if (any(seen(:7) /= 7) .or. t%n /= 7) error stop 3

  !$acc serial copy(s)
  ps = 9
  seen(1) = s
  !$acc end serial
  if (seen(1) /= 9 .or. s /= 9) error stop 4

  !$acc data copy(s)
  !$acc serial
  s = 10
  seen(1) = ps
  !$acc end serial
  !$acc end data
  if (seen(1) /= 10 .or. s /= 10) error stop 5

  q => cells(3)
  !$acc kernels
  do i = 1, 4
    cells(i) = record(i, -i)
  end do
  seen(1) = q%n
  seen(2) = h%k
  !$acc end kernels
  if (seen(1) /= 3 .or. seen(2) /= -2 .or. any(cells%n /= [1, 2, 3, 4])) error stop 6

  ! With no clause, `s` is still firstprivate.
  !$acc parallel loop
  do i = 1, 8
    s = i
    seen(i) = s + ps
  end do
  if (any(seen /= [(i + 10, i = 1, 8)])) error stop 7
end program
