! What array syntax and the statements around it cannot do is refused by name.
! flags: -std=legacy
subroutine refused(a, m, order, n, k)
  implicit none
  integer :: n, k, i, j, order(2), m(n, n)
  real :: a(n), s
  character(4) :: word, words(3)
  character(kind=4, len=2) :: wide
  character(2), parameter :: table(2) = ['ab', 'cd']

  !$acc kernels
  a = sum(m, k)                                   ! error: a `dim` that is not constant
  m = reshape(a, [n, n], order=order)             ! error: an `order` that is not constant
  a = [((j, j=1, i), i=1, n)]                     ! error: items change in number
  s = sum(transfer(1d0, s, 2))                    ! error: no `transfer` for these arguments
  s = real(z'3f800000')                           ! error: no `real` for these arguments
  forall (i=1:n)
    forall (j=1:i, j > k) m(i, j) = m(j, i)       ! error: whose size varies with an index
  end forall
  print '(z4)', n                                 ! error: this format
  print word, n                                   ! error: a format that is not constant
  print '(9f4.1)', a                              ! error: whose size is not constant
  print '(i4)', s                                 ! error: `I` does not fit
  write (0, *) n                                  ! error: the unit `*` or 6
  wide = wide                                     ! error: a `character` with a kind
  word = repeat('a', 4)                           ! error: this character value
  read *, s                                       ! error: the `read` statement
  if (s > 0) goto 10                              ! error: a `go to` into a block
  if (k > 0) then
10  s = 0
  end if
  !$acc end kernels

  !$acc update self(a(order))                     ! error: a vector subscript in a clause
  !$acc enter data copyin(a(::2))                 ! error: a stride outside `update`
end subroutine
