! update moves only the elements of a section with strides.
! targets: device
program strided_update
  implicit none
  integer :: a(-1:10, 5), expected(-1:10, 5), step

  a = 1; expected = 1; step = -4
  !$acc data copyin(a)
  a = 2
  !$acc update device(a(0::3, 2:5:2), a(9:1:step, 1), a(3:2:2, :))
  !$acc kernels
  a = 10 * a
  !$acc end kernels
  a = 0
  !$acc update self(a(:, ::2), a(10:-1:-1, 4), a(1::2, 2))
  !$acc end data
  expected(0::3, 2:5:2) = 2; expected(9:1:step, 1) = 2
  expected = 10 * expected
  expected(-1, 2) = 0; expected(0::2, 2) = 0
  if (any(a /= expected)) error stop
end program
