! flags: -std=legacy
! A compute construct may end on the statement that also ends the host's loop around it.
program shared_loop_ends
  integer :: a(50), carried
  a = 0
  do 10 k = 1, 3
    !$acc parallel loop
    do 10 i = 1, 50
10 a(i) = a(i) + i
  !$acc end parallel loop
  if (any(a /= [(3 * i, i = 1, 50)])) stop 1

  carried = 0
  do 20 k = 1, 3
    a(k) = carried
    !$acc kernels loop
    do 20 i = 1, 4
      carried = 10 * k + i
20 continue
  if (any(a(1:3) /= [0, 14, 24])) stop 2
end program
