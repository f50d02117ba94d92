! Pointer components that share a target overlap, whether the host or the device follows them.
program pointer_components
  implicit none
  type view
    real, pointer :: to(:), from(:)
  end type
  integer, parameter :: n = 50
  real, target :: a(n, 4)
  real :: expected(n, 4)
  type(view) :: one, views(4)
  integer :: i, j

  a = reshape([(i, i=1, size(a))], shape(a))
  expected = a
  one%to => a(2:, 1); one%from => a(:n - 1, 1)
  !$acc kernels copy(a)
  one%to = one%from
  !$acc end kernels
  expected(2:, 1) = expected(:n - 1, 1)
  if (any(a /= expected)) error stop 1

  do j = 1, 4
    views(j)%to => a(2:, j); views(j)%from => a(:n - 1, j)
  end do
  !$acc enter data copyin(a, views)
  do j = 1, 4
    !$acc enter data copyin(views(j)%to, views(j)%from)
  end do
  !$acc parallel loop present(a, views)
  do j = 1, 4
    views(j)%to = views(j)%from + 1
    views(j)%to = a(:n - 1, j) + size(views(j)%from)
  end do
  !$acc update self(a)
  expected(2:, :) = expected(:n - 1, :) + 1
  expected(2:, :) = expected(:n - 1, :) + n - 1
  if (any(a /= expected)) error stop 2
end program
