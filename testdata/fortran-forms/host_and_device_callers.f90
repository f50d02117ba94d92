! One subroutine serves callers whose data is on the device, and callers whose data is not.
! targets: device
! flags: -w
! minfo: loop gang, vector
! no-minfo: prevents
module shared
  use cudafor
  use openacc
  ! Implicit typing makes the index `z` real.
  type settings
    integer :: offload = 256
    logical :: stay = .false.
  end type
contains
  subroutine add_one(field, corner)
    real, intent(inout) :: field(32, 32, 3)
    real, intent(out) :: corner
    integer(4) :: is_there, x, y
    is_there = acc_is_present(field)
    !$acc update host(field) if(is_there)
    corner = field(1, 1, 1)
    !$acc kernels if(is_there)
    !$acc loop independent vector(16)
    do y = 1, 32
      !$acc loop independent vector(16)
      do x = 1, 32
        !$acc loop seq
        do z = 1, 3
          field(x, y, z) = field(x, y, z) + 1
        end do
      end do
    end do
    !$acc end kernels
    !$acc update host(field(:, :, 3)) if_present
  end subroutine
end module

program callers
  use shared
  type(settings) :: chosen
  real :: field(32, 32, 3), corner
  logical :: ok = .true.
  field = 1
  call add_one(field, corner)
  if (acc_is_present(field) .or. any(field /= 2) .or. corner /= 1) stop 1

  !$acc data copy(field) if(chosen%stay)
  if (acc_is_present(field)) stop 2
  !$acc end data

  !$acc enter data copyin(field) if(chosen%offload)
  call add_one(field, corner)
  if (any(field(:, :, 1:2) /= 2) .or. any(field(:, :, 3) /= 3)) stop 3
  call add_one(field, corner)
  if (corner /= 3) stop 4
  !$acc kernels if(.false.)
  field(1, 1, 1) = -1
  !$acc end kernels
  if (field(1, 1, 1) /= -1) stop 5
  !$acc exit data copyout(field)
  if (ok .EQ. .TRUE. .AND. any(field .NE. 4)) stop 6
end program
