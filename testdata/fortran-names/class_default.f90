! With no guard, a `class` array has its declared type, and elements as far apart as its dynamic one's.
program class_default
  implicit none
  type base
    integer :: x
  end type
  type, extends(base) :: child
    integer :: y
  end type
  class(base), allocatable :: v(:)
  integer :: i

  allocate (v, source=[(child(i, -i), i = 1, 4)])
  select type (v)
  class default
    !$acc kernels
    v%x = v%x + 1
    !$acc end kernels
  end select
  select type (part => v(2:3))
  class default
    !$acc parallel loop
    do i = 1, 2
      part(i)%x = 10 * part(i)%x
    end do
  end select
  associate (w => v)
    !$acc parallel loop
    do i = 1, 4
      w(i)%x = w(i)%x + 1
    end do
  end associate
  select type (v)
  type is (child)
    if (any(v%x /= [3, 31, 41, 6]) .or. any(v%y /= [-1, -2, -3, -4])) error stop 1
  end select
end program
