! Names come from the module files of another source, under any name that `use` gives them.
! with: other_files.part.f90
program other_files
  use fields, s => scale
  use renamed
  implicit none
  integer :: i, j
  real :: hidden, single
  integer(ik) :: wide
  complex :: z

  allocate (u(0:3, 2))
  s = 2
  hidden = 3
  edge = [1, 2, 3, 4]
  shared = [5, 6, 7]
  !$acc data create(velocity)
  !$acc parallel loop collapse(2)
  do j = 1, 2
    do i = 0, 3
      u(i, j) = third * edge(i - 1) + sqrt(s * 8) + shared(j) * hidden
      velocity(i, j) = u(i, j) * 2
    end do
  end do
  !$acc update self(u)
  !$acc end data
  do j = 1, 2
    if (any(abs(u(:, j) - 2 * (third * edge + 4 + shared(j) * 3)) > 1d-13)) error stop 1
  end do

  !$acc serial copyout(wide, z, single, s)
  if (yes) wide = big
  z = turn
  single = tenth
  s = least
  !$acc end serial
  if (wide /= big .or. z /= turn .or. single /= tenth .or. s /= least) error stop 2
end program
