! A pointer stands in for an array only where its dummy is certain.
! with: doubtful_arguments.part.f90
! flags: -mp
program doubtful_arguments
  use doubtful_procedures
  implicit none
  type(point), target :: p(3)
  class(point), allocatable :: c(:), d(:)
  class(point), pointer :: aimed(:)
  class(base), allocatable :: bases(:)
  type(view) :: h
  real, target :: b(3)
  real, pointer :: q(:)
  real :: e(4), f(4)
  integer :: i
  equivalence (e, f)

  ! Pointer assignments.
  b = 2
  h%v => b
  q => p%x
  q => p%y
  aimed => p
  if (.not. associated(h%v, b) .or. any(q /= 2) .or. .not. associated(aimed)) stop 1

  ! Intrinsic assignments reallocate, and keep bounds.
  allocate (d(2))
  d = p
  if (size(d) /= 3) stop 2
  allocate (solid :: c(4))
  d = c
  if (size(d) /= 4 .or. .not. same_type_as(c, d)) stop 3
  h%v => p%x
  h%w = [1., 2.]
  h%w = [1., 2., 3.]
  if (size(h%w) /= 3) stop 4
  allocate (h%v(0:3), source=1.)
  h%w = h%v
  if (lbound(h%w, 1) /= 0) stop 5

  ! Elemental procedures see the dynamic type.
  call check(c)
  call check(c, 4)
  if (any(c + 1.)) stop 6
  allocate (concrete :: bases(2))
  if (any(bases + 3. /= 3)) stop 7

  ! A `class` array whose copy is only watched.
  do i = 1, count_of(c)
    if (i > 4) stop 13
  end do

  ! A structure constructor that is also a generic.
  allocate (q(0:2))
  h = view(q)
  if (lbound(h%v, 1) /= 0) stop 8

  ! Another name for the target.
  e = [1, 2, 3, 4]
  e = reversed(f(1:4:1))
  if (any(e /= [4, 3, 2, 1])) stop 9

  !$omp parallel workshare
  p%y = p%x
  !$omp end parallel workshare
  if (any(p%y /= 1)) stop 10

  ! What is certain still reaches the device's data.
  !$acc data copyin(p)
  !$acc kernels
  p%x = 5
  !$acc end kernels
  if (h + p%x /= 15 .or. 1 + h * p%x /= 16) stop 11
  !$acc end data
  if (h * p%y**2 /= 3) stop 12
end program
