! A clause on a record decides for the arrays inside it, and a pointer's record is copied whole.
! targets: device
program parent_clauses
  implicit none
  type table
    real :: a(100), s
    complex :: z
    real, allocatable :: apart(:)
  end type
  type(table) :: v
  type plain
    real :: a(100), s
  end type
  type(plain) :: w(3)
  type(plain), pointer :: p
  integer :: i

  v%a = 1
  v%s = 3
  v%z = (1, 2)
  allocate (v%apart(100))
  !$acc parallel loop copyin(v)
  do i = 1, 100
    v%a(i) = v%a(i) + v%s + v%z%im
    v%apart(i) = v%a(i)
  end do
  if (any(v%a /= 1) .or. any(v%apart /= 6)) error stop 1

  allocate (p)
  p%s = 0
  !$acc kernels
  do i = 1, 100
    p%a(i) = i
    p%s = p%s + i
  end do
  w(3) = p
  !$acc end kernels
  if (p%s /= 5050 .or. w(3)%a(100) /= 100) error stop 2
end program
