program values
  real :: a(9), b(9), c(9), d(9)
  b = 1
  !$acc data create(a, c) copyin(b) copyout(d)
  !$acc kernels
  c = b
  d = a + c ! warning: uninitialised-on-device … `a`
  !$acc end kernels
  call double_it(b)
  print *, size(b), d(1) ! warning: result-discarded … `d` … update self(d(:))
  !$acc end data
  print *, d(1)
  c = 0
  print *, c(1)
  if (b(1) > 0) print *, 'yes' ! warning: result-discarded … `b` … `copy(b(:))`
contains
  subroutine double_it(x)
    real :: x(9)
    !$acc kernels copyout(x)
    x = 2 * x
    !$acc end kernels
  end subroutine
end
subroutine may_be_present(n, a)
  real :: a(n)
  !$acc kernels pcreate(a)
  a = a + 1
  !$acc end kernels
end
subroutine allowed(n, a)
  real :: a(n)
  ! accc: allow(uninitialised-on-device)
  !$acc kernels create(a)
  a = a + 1
  !$acc end kernels
end
subroutine fetched_by_another_name
  common /work/ x(8), y(8)
  !$acc data copyin(/work/)
  !$acc kernels
  y = x
  !$acc end kernels
  call fetch_work
  print *, y
  !$acc end data
end
subroutine fetch_work
  common /work/ u(8, 2)
  !$acc update self(u)
end
subroutine never_fetched
  common /lost/ p(8), q(8)
  !$acc data copyin(/lost/)
  !$acc kernels
  q = p
  !$acc end kernels
  print *, q ! warning: result-discarded … `q`
  !$acc end data
end
