program version
  use openacc
  implicit none
  include 'size.inc'
  integer :: i, a(4)
  !$acc parallel loop copyout(a)
  do i = 1, 4
    a(i) = _OPENACC
  end do
  print '(i0, 1x, l1)', a(n), acc_get_device_type() == acc_device_host
end program version
