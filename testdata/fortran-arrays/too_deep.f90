! An expression that would grow without bound is refused.
subroutine too_deep(a, n)
  real :: a(n)

  !$acc kernels
  a = eoshift(eoshift(eoshift(eoshift(a, n), n), n), n)**64   ! error: too large
  !$acc end kernels
end subroutine
