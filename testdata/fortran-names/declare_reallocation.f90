! The device copy of `declare create` data follows `move_alloc` and assignment.
! targets: device
module fields
  implicit none
  real, allocatable :: u(:), w(:)
  !$acc declare create(u, w)
contains
  real function total()
    integer :: i
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, size(u)
      total = total + u(i)
    end do
  end function
end module

program declare_reallocation
  use openacc
  use fields
  implicit none
  real, allocatable :: spare(:), gone(:)
  integer(8) :: start

  u = [1, 2]
  w = [5, 6, 7]
  if (.not. acc_is_present(u)) error stop 1
  !$acc update device(u, w)

  ! These keep the shape, and so the device's values.
  u = [0, 0]; w = 0
  where (u > 0)
    u = 1
  end where
  if (total() /= 3) error stop 2

  call move_alloc(u, spare)
  call move_alloc(w, u)
  call move_alloc(to=w, from=spare)
  if (total() /= 18) error stop 3

  start = loc(u)
  goto 10
10 if (size(u) == 3) u = [u, spread(1.0, 1, 1000)]
  if (loc(u) /= start .and. is_mapped(start)) error stop 4
  !$acc update device(u)
  if (total() /= 1000) error stop 5

  !$acc kernels
  u = 2 * u
  !$acc end kernels
  if (total() /= 2000) error stop 6

  allocate (spare(4), source=2.0)
  start = loc(u)
  if (allocated(u)) call move_alloc(spare, u)
  if (is_mapped(start) .or. .not. acc_is_present(u)) error stop 7

  call move_alloc(u, gone)
  if (acc_is_present(gone)) error stop 8
contains
  logical function is_mapped(address)
    use iso_c_binding
    integer(8), intent(in) :: address
    real, pointer :: first(:)
    call c_f_pointer(transfer(address, c_null_ptr), first, [1])
    is_mapped = acc_is_present(first)
  end function
end program
