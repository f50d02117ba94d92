! A name from `associate` or `select type` overlaps whatever its selector may.
module renamed_targets_data
  implicit none
  type cell
    integer :: x
  end type
  integer, target :: shared(50)
contains
  subroutine associated_arrays(new, old)
    integer, target :: new(:), old(:)
    integer :: i
    associate (p => new, q => old)
      !$acc kernels
      do i = 1, size(p)
        p(i) = q(i) + 1
      end do
      !$acc end kernels
    end associate
  end subroutine

  subroutine guarded_arrays(new, old)
    class(cell), target :: new(:), old(:)
    integer :: i
    select type (new)
    type is (cell)
      select type (old)
      class default
        !$acc kernels
        do i = 1, size(new)
          new(i)%x = old(i)%x + 1
        end do
        !$acc end kernels
      end select
    end select
  end subroutine

  subroutine beside_module_array(new)
    integer, target :: new(:)
    integer :: i
    associate (outer => new)
      associate (p => outer)
        !$acc kernels
        do i = 1, size(p)
          p(i) = shared(i) + 1
        end do
        !$acc end kernels
      end associate
    end associate
  end subroutine

  ! Each ends with 1, 1, 1, 2, 2 and so on, if `y` is the third element.
  subroutine associated_scalar(a, x)
    integer, target :: a(:), x
    integer :: i
    associate (p => a, y => x)
      !$acc kernels
      do i = 1, size(p)
        p(i) = y + 1
      end do
      !$acc end kernels
    end associate
  end subroutine

  subroutine associated_pointer(x)
    integer, pointer :: x
    integer :: i
    associate (y => x)
      !$acc kernels
      do i = 1, 50
        shared(i) = y + 1
      end do
      !$acc end kernels
    end associate
  end subroutine

  subroutine associated_element(p)
    integer, pointer :: p(:)
    integer :: i
    associate (y => shared(3))
      !$acc kernels
      do i = 1, 50
        p(i) = y + 1
      end do
      !$acc end kernels
    end associate
  end subroutine

  subroutine equivalenced()
    integer :: a(50), x, i
    equivalence (a(3), x)
    a = 0
    associate (y => x)
      !$acc kernels
      do i = 1, 50
        a(i) = y + 1
      end do
      !$acc end kernels
    end associate
    if (a(50) /= 2) error stop 7
  end subroutine
end module

subroutine implicitly_typed()
  k = 0
  n = 0
  associate (m => k)
    !$acc kernels
    m = 5
    n = k
    !$acc end kernels
  end associate
  if (n /= 5) error stop 8
end subroutine

program renamed_targets
  use renamed_targets_data
  implicit none
  type(cell), target :: cells(50)
  integer, pointer :: one, all(:)

  shared = 0
  call associated_arrays(shared(2:), shared(:49))
  if (shared(50) /= 49) error stop 1
  cells%x = 0
  call guarded_arrays(cells(2:), cells(:49))
  if (cells(50)%x /= 49) error stop 2
  shared = 0
  call beside_module_array(shared(2:))
  if (shared(50) /= 49) error stop 3
  shared = 0
  call associated_scalar(shared, shared(3))
  if (shared(50) /= 2) error stop 4
  shared = 0
  one => shared(3)
  call associated_pointer(one)
  if (shared(50) /= 2) error stop 5
  shared = 0
  all => shared
  call associated_element(all)
  if (shared(50) /= 2) error stop 6
  call equivalenced()
  call implicitly_typed()
end program
