! fails: error stop 'negative'
program stops
  implicit none
  integer :: a(100), i

  a = 1
  a(70) = -1
  !$acc parallel loop
  do i = 1, 100
    if (a(i) == 0) stop 3
    if (a(i) < 0) error stop 'negative'
  end do
end program
