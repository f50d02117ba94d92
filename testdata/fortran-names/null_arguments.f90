! `null()` as an argument, and optional dummies that are allocatable or pointers.
module probes
  implicit none
  interface kind_of
    module procedure of_reals, of_integers
  end interface
contains
  integer function of_reals(p)
    real, pointer, intent(in) :: p(:)
    of_reals = merge(11, 10, associated(p))
  end function
  integer function of_integers(p)
    integer, pointer, intent(in) :: p
    of_integers = merge(21, 20, associated(p))
  end function
  integer function counted(a, n, word)
    real, optional :: a(:)
    integer, optional, value :: n
    character(*), optional :: word
    counted = count([present(a), present(n), present(word)])
  end function
  elemental integer function shifted(k, by)
    integer, intent(in) :: k
    integer, intent(in), optional :: by
    shifted = k
    if (present(by)) shifted = k + by
  end function
  integer function aimed(p)
    real, pointer, optional, intent(in) :: p(:)
    aimed = 0
    if (present(p)) aimed = inner()
  contains
    integer function inner()
      inner = merge(1, 0, present(p))
      if (associated(p)) inner = 100 * lbound(p, 1) + nint(sum(p))
    end function
  end function
  integer function held(a, s)
    real, allocatable, optional :: a(:), s
    held = merge(10, 0, present(s)) + 100 * counted(a)
    if (.not. present(a)) return
    held = held + merge(2, 1, allocated(a))
  end function
  integer function passed_on(a)
    real, allocatable, optional :: a(:)
    passed_on = held(a)
  end function
  subroutine from_host(found, a)
    integer :: found
    real, allocatable, optional :: a(:)
    !$acc serial copyout(found)
    found = held(a)
    !$acc end serial
  end subroutine
end module

program null_arguments
  use probes
  implicit none
  real, target :: data(2:4) = [1, 2, 3]
  real, pointer :: p(:), nowhere(:) => null()
  integer, pointer :: k => null()
  real, allocatable :: full(:), empty(:), scalar
  integer :: found(16)

  p => data
  full = [1, 2]
  !$acc serial copyout(found)
  found(1:4) = [of_reals(null()), kind_of(null(p)), kind_of(null(mold=k)), kind_of(p)]
  found(5) = counted(null(), 1, word=null())
  found(6:7) = shifted([1, 2], null(k))
  found(8:11) = [aimed(), aimed(null()), aimed(nowhere), aimed(p)]
  found(12:16) = [passed_on(), passed_on(empty), passed_on(full), held(s=scalar), held(empty)]
  !$acc end serial
  if (any(found(:7) /= [10, 10, 20, 11, 1, 1, 2])) error stop 1
  if (any(found(8:) /= [0, 1, 1, 206, 0, 1, 102, 10, 1])) error stop 2
  call from_host(found(1))
  call from_host(found(2), empty)
  call from_host(found(3), full)
  if (any(found(:3) /= [0, 1, 102])) error stop 3
end program
