subroutine early(a, n)
  real :: a(n)
  !$acc data copy(a)
  if (n == 0) return  ! error: jumps out of a `data` construct
  !$acc end data
end subroutine
