! What a compute construct cannot hold yet is refused by name, at its line.
subroutine refused(a, n, maybe)
  implicit none
  type pair
    real :: x, y
  end type
  integer :: n, i, order(4)
  real :: a(n), s
  real, optional :: maybe
  real, pointer :: p(:)
  real, external :: f
  real(16) :: wide
  type(pair) :: one, two

  !$acc kernels
  a(1) = one%x           ! error: the component `one%x` is not supported yet
  one = two              ! error: the derived-type variable `one`
  a(1) = p(1)            ! error: the pointer `p`
  a(1) = maybe           ! error: the optional argument `maybe`
  a(1) = f(s)            ! error: a call of `f`
  s = wide               ! error: the type `real(16)`
  call other(a)          ! error: a `call` statement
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
