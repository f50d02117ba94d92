! Under a standard, a procedure named like one of gfortran's own intrinsics needs no `external`.
! flags: -std=f2008
real function rand(seed)
  integer :: seed
  rand = 100 + seed
end function

real function cotan(x)
  !$acc routine seq
  real :: x
  cotan = 2 * x
end function

subroutine sleep(count)
  integer :: count
  count = count + 1
end subroutine

program own_procedure_under_standard
  use, intrinsic :: iso_fortran_env, only: int32
  implicit none
  real :: rand, cotan, a(4), time(2)
  character(4) :: access
  integer(int32) :: count, i
  count = 0
  access = 'abcd'
  time(1) = rand(1)
  call inner
  !$acc parallel loop copyout(a)
  do i = 1, 4
    a(i) = cotan(real(i))
  end do
  if (time(1) /= 101 .or. count /= 1 .or. a(4) /= 8 .or. access(2:2) /= 'b') error stop 1
contains
  subroutine inner
    if (rand(2) == 102) call sleep(count)
  end subroutine
end program
