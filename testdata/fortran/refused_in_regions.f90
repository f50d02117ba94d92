! What a compute construct cannot hold yet is refused by name, at its line.
subroutine refused(a, n)
  implicit none
  integer :: n, i, order(4)
  real :: a(n), s
  real, external :: f
  real(16) :: wide

  !$acc kernels
  a(1) = f(s)            ! error: a call of `f`
  s = wide               ! error: the type `real(16)`
  call other(a)          ! error: a call of `other`
  !$acc update self(a)   ! error: `update` is not allowed inside a compute construct
  !$acc loop             ! error: must be followed by a `do` loop
  s = 0
  !$acc atomic           ! error: an update of one variable
  s = a(1)
  !$acc end kernels

  !$acc update self(b)          ! error: `b` is not declared
  !$acc update self(a(1, 2))    ! error: `a` has rank 1
  !$acc wait(s)                 ! error: `s` is not an integer
end subroutine
