! With a module's allocatables present, a hundred calls move no bytes, descriptors included.
! targets: device
! flags: -mp
! env: NV_ACC_NOTIFY=2
! stderr: function=resident
! no-stderr: function=advance
! with: state.part.f90
program resident
  use state
  implicit none
  integer :: step
  allocate (level(first:last, -2:cells + 3, -2:cells + 3))
  allocate (rate, mold=level)
  level = 1
  rate = 3
  !$acc data copy(level) copyin(rate)
  do step = 1, 100
    call advance
  end do
  if (any(level /= 1)) stop 1
  !$acc end data
  if (any(level /= 901)) stop 2
end program

subroutine advance
  use omp_lib
  use state
  implicit none
  integer :: j, k
  !$acc data present(level, rate)
  !$OMP PARALLEL DO COLLAPSE(2) SCHEDULE(STATIC)
  !$acc parallel loop gang
  do j = -2, cells + 3
    !$acc loop vector
    do k = -2, cells + 3
      level(first:last, j, k) = level(first:last, j, k) + rate(first:last, j, k)**2
    end do
  end do
  !$acc end parallel
  !$OMP END PARALLEL DO
  !$acc end data
end subroutine
