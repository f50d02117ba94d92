! flags: -std=legacy
program real_loop_index
  dimension a(4), ends(3)
  !$acc parallel loop
  do x = 4, 1, -1
    a(x) = x / 2
  end do
  if (any(a /= [0.5, 1.0, 1.5, 2.0])) stop 1

  total = 0
  !$acc kernels
  do t = 0.5, 2, 0.25
    if (t == 1) cycle
    total = total + t
  end do
  ends(1) = t
  do t = 1, 9
    if (t > 2) exit
  end do
  ends(2) = t
  do t = 5, 1
  end do
  ends(3) = t
  !$acc end kernels
  if (total /= 7.75 .or. any(ends /= [2.25, 3.0, 5.0])) stop 2
end program
