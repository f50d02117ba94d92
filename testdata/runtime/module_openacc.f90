! The data routines take whole arrays, strided sections, and an element with a length.
! targets: device
program module_openacc
  use openacc
  implicit none
  real(8) :: a(10)
  integer :: i

  if (acc_get_device_type() == acc_device_host) stop 1
  a = 1
  call acc_pcopyin(a)
  if (.not. acc_is_present(a(3), 16) .or. acc_is_present(a(10), 16_8)) stop 2
  !$acc parallel loop present(a)
  do i = 1, 10
    a(i) = a(i) + i
  end do
  call acc_update_self(a(9:1:-4))
  if (any(a /= [2, 1, 1, 1, 6, 1, 1, 1, 10, 1])) stop 3
  call acc_update_self_async(a(2), 8, 1)
  call acc_wait(1)
  if (a(2) /= 3 .or. a(3) /= 1) stop 4
  call acc_copyout_async(a, 1)
  call acc_wait_all()
  if (a(10) /= 11 .or. acc_is_present(a)) stop 5
end program
