module m
  real :: a(2), b
  !$acc declare copyout(b)     ! error: in a module, `declare` takes
  !$acc declare create(a(1:1)) ! error: the module's own whole variables
contains
  subroutine s(c)
    real, allocatable :: c(:)
    !$acc declare create(c)    ! error: an allocatable or pointer argument
    b = 1
    !$acc declare create(b)    ! error: must stand among the declarations
  end subroutine
end module
