! Whatever might observe the device ends a span, so the construct before it waits.
! targets: device
! env: NV_ACC_NOTIFY=4
! stderr: function=before_clock line=
! stderr: function=before_output line=
! stderr: function=before_allocate line=
! stderr: function=before_dummy line=
! stderr: function=before_volatile line=
! stderr: function=before_operator line=
! stderr: function=before_generic line=
! stderr: function=before_final line=
! stderr: function=before_openmp line=
! no-stderr: function=before_nothing line=
module observers
  implicit none
  integer :: counted(1) = 0, plain = 0
  integer, volatile :: flag = 0
  integer, allocatable :: room(:)
  type timer
    integer :: ticks
  contains
    final :: finish
  end type
  interface operator(.since.)
    module procedure since
  end interface
  interface nothing_or_clock
    module procedure nothing_or_clock, clock
  end interface
contains
  subroutine nothing_or_clock()
  end subroutine
  subroutine nothing()
  end subroutine
  subroutine clock(ticks)
    integer :: ticks
    call system_clock(ticks)
  end subroutine
  integer function since(start)
    integer, intent(in) :: start
    call clock(since)
    since = since - start
  end function
  subroutine finish(it)
    type(timer) :: it
    call clock(it%ticks)
  end subroutine
  subroutine timed()
    type(timer) :: it
  end subroutine
  subroutine indirect(nothing)
    external nothing
    call nothing()
  end subroutine
  subroutine barrier()
    !$omp barrier
  end subroutine
  subroutine before_nothing()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_clock()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_output()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_allocate()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_dummy()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_volatile()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_operator()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_generic()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_final()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
  subroutine before_openmp()
    !$acc serial present(counted)
    counted(1) = counted(1) + 1
    !$acc end serial
  end subroutine
end module

program deferred_loud
  use observers
  implicit none
  !$acc enter data copyin(counted)
  call before_nothing(); call nothing()
  call before_clock(); call clock(plain)
  call before_output(); print *, plain
  call before_allocate(); allocate (room(1))
  call before_dummy(); call indirect(barrier)
  call before_volatile(); plain = flag
  call before_operator(); plain = .since. 0
  call before_generic(); call nothing_or_clock(plain)
  call before_final(); call timed()
  call before_openmp(); call barrier()
  !$acc serial present(counted)
  counted(1) = -counted(1)
  !$acc end serial
  !$acc exit data copyout(counted)
  if (counted(1) /= -10) error stop 1
end program
