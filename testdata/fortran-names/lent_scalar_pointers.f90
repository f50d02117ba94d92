! The target of a scalar pointer gets an implicit copy, even if only a routine follows the pointer.
program lent_scalar_pointers
  implicit none
  integer, pointer :: p
  integer :: r

  allocate (p)
  p = 7
  !$acc serial copyout(r)
  r = value_of(p)
  !$acc end serial
  if (r /= 7) error stop 1
  !$acc serial
  call double(p)
  !$acc end serial
  if (p /= 14) error stop 2
  deallocate (p)
  !$acc serial copyout(r)
  r = value_of(p)
  !$acc end serial
  if (r /= -1) error stop 3
contains
  integer function value_of(q)
    integer, pointer :: q
    value_of = -1
    if (associated(q)) value_of = q
  end function

  subroutine double(k)
    integer :: k
    k = 2 * k
  end subroutine
end program
