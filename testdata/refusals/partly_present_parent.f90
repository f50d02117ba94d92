! A component of a partly present array is partly present too, though gfortran would copy it.
! targets: device
! fails: partially present
program partly_present_parent
  implicit none
  type point
    real :: x = 0, y = 0
  end type
  type(point) :: p(6)
  !$acc enter data copyin(p(1:2))
  call add(p%x)
contains
  subroutine add(line)
    real :: line(:)
    !$acc kernels copy(line)
    line = line + 1
    !$acc end kernels
  end subroutine
end program
