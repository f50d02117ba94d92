! Data stays on the device between constructs, and only the named sections move.
! targets: device
program data_lifetimes
  implicit none
  integer :: grid(0:5, 3), i

  grid = 1
  !$acc enter data copyin(grid)
  !$acc kernels default(present)
  grid = grid + 1
  !$acc end kernels
  if (any(grid /= 1)) error stop 1

  !$acc update self(grid(2:3, 2:))
  if (any(grid(2:3, 2:) /= 2) .or. count(grid == 2) /= 4) error stop 2

  grid(:, 1) = 7
  !$acc update device(grid(:, 1)) async(1)
  !$acc parallel loop present(grid) wait(1)
  do i = 0, 5
    grid(i, 3) = grid(i, 1) + i
  end do
  !$acc exit data copyout(grid)
  if (any(grid(:, 2) /= 2) .or. any(grid(:, 3) /= [(7 + i, i=0, 5)])) error stop 3
end program
