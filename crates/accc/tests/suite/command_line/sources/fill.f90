subroutine fill(n, a) bind(c)
  implicit none
  integer, value :: n
  real(8) :: a(n)
  integer :: i
  !$acc parallel loop copyout(a)
  do i = 1, n
    a(i) = i - 1
  end do
  print '(a)', 'filled in Fortran'
end subroutine fill
