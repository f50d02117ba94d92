! `declare` data follows `allocate` even in a file with no directive, or lasts while a procedure runs.
! with: declare_data.part.f90 declare_memory.part.f90
! targets: device
! no-minfo: enter data
program declare
  use openacc
  implicit none
  real :: a(10), u, v(2)
  common /pair/ u, v

  call use_module_data(100)
  call use_module_data(300)
  a = 1
  call add(a, .true.)
  call add(a, .false.)
  if (any(a /= 4) .or. acc_is_present(a)) error stop 4

  u = 1
  !$acc serial copy(/pair/)
  u = u + 1
  v = u
  !$acc end serial
  if (u /= 2 .or. any(v /= 2)) error stop 5
contains
  subroutine use_module_data(n)
    use state
    use iso_c_binding
    integer :: n, i
    real, pointer :: gone(:)
    call prepare()
    call resize(n)
    if (.not. acc_is_present(field)) error stop 1
    field = 1
    gain = 2
    visits = 0
    !$acc update device(field, gain, visits)
    field = -1
    gain = -1
    !$acc parallel loop default(none) firstprivate(n)
    do i = 1, n
      call visit(i)
    end do
    if (visits /= 0) error stop 2
    !$acc update self(field, visits)
    if (any(field /= 9) .or. visits /= n) error stop 2
    call c_f_pointer(transfer(loc(field), c_null_ptr), gone, [n])
    call resize(0)
    if (acc_is_present(gone)) error stop 3
  end subroutine

  subroutine add(x, once)
    real :: x(:), step
    real, allocatable :: work(:)
    logical :: once
    !$acc declare copy(x) create(step, work)
    allocate (work(size(x)))
    !$acc serial present(work)
    step = 1
    work = step
    x = x + work
    !$acc end serial
    if (once) return
    !$acc kernels present(x)
    x = x + step
    !$acc end kernels
  end subroutine
end program
