! Loops, branches and jumps.
! flags: -std=legacy
program control_flow
  implicit none
  integer, parameter :: n = 40
  integer :: got(n), i, j, k, steps, down

  !$acc parallel loop private(k, steps)
  do i = 1, n
    k = i; steps = 0
    do while (k /= 1)
      steps = steps + 1
      if (mod(k, 2) == 0) then
        k = k / 2
        cycle
      end if
      k = 3 * k + 1
    end do
    got(i) = steps
  end do
  if (got(1) /= 0 .or. got(6) /= 8 .or. got(27) /= 111) error stop 1

  !$acc parallel loop
  do i = 1, n
    select case (i - 5)
    case default
      got(i) = 0
    case (:-3)
      got(i) = 1
    case (0, 2, 4:6)
      got(i) = 2
    case (30:)
      got(i) = 3
    end select
  end do
  if (any(got(:12) /= [1, 1, 0, 0, 2, 0, 2, 0, 2, 2, 2, 0]) .or. count(got == 3) /= 6) error stop 2

  !$acc parallel loop
  do i = 1, n
    got(i) = 0
    outer: do j = 1, 5
      k = 0
      do
        k = k + 1
        if (k > j) cycle outer
        if (j * k > i) exit outer
        got(i) = got(i) + 1
      end do
    end do outer
    sign: if (i < 3) then
      if (i == 1) exit sign
      got(i) = -got(i)
    elseif (i == 3) then
      got(i) = 30
    else
      continue
    endif sign
  end do
  if (any(got(:4) /= [1, -2, 30, 4]) .or. got(n) /= 15) error stop 3

  got = 0; down = -3
  !$acc kernels loop
  do 10 i = n, 1, down
    do 10 j = 1, 2
10 got(i) = got(i) + j
  if (any(got(n:1:down) /= 3) .or. sum(got) /= 42) error stop 4

  ! An index keeps the value that ended its loop, and a bound is read once.
  j = 2; k = 3
  !$acc serial copy(j, k)
  do j = j + 1, j + k
    k = k + 1
  end do
  !$acc end serial
  if (j /= 6 .or. k /= 6) error stop 5
end program
