! go to in its plain and computed forms, and the arithmetic if.
! flags: -std=legacy
program go_to
  implicit none
  integer :: a(12), b(12), i, j, k

  !$acc parallel loop private(k)
  do 90 i = 1, 12
    a(i) = 0
    k = i
10  a(i) = a(i) + 1
    k = k / 2
    if (k > 0) goto 10
    if (i == 12) go to 90
    go to (20, 30), mod(i, 3)
    a(i) = a(i) + 100
20  a(i) = a(i) + 1000
30  if (i - 6) 40, 50, 60
40  a(i) = -a(i)
50  a(i) = 2 * a(i)
60  do j = 1, 3
      if (j == 2) goto 70
      if (j == i) then
        if (i == 1) goto 65
        goto 90
65    end if
      a(i) = a(i) + 10000
70  end do
90 continue
  b = [17998, 19996, 7796, 17994, 19994, 22206, 21003, 20004, 21104, 21004, 20004, 4]
  if (any(a /= b)) error stop 1
end program
