program host_intrinsic
  real :: a(8)
  !$acc parallel loop
  do i = 1, 8
    call random_number(a(i)) ! error: the intrinsic `random_number` is not available on the device
  end do
end program
