! Other ways for an array with no gaps to reach a `contiguous` dummy as itself.
! flags: -std=legacy
module tallies
  implicit none
  type tally
    integer :: count
  end type
  interface operator(.total.)
    module procedure total
  end interface
  interface operator(+)
    module procedure added
  end interface
  interface assignment(=)
    module procedure fill
  end interface
contains
  integer function total(line)
    integer, contiguous, intent(in) :: line(:)
    integer :: found
    !$acc kernels
    found = sum(line)
    !$acc end kernels
    total = found
  end function

  type(tally) function added(old, line)
    type(tally), intent(in) :: old
    integer, contiguous, intent(in) :: line(:)
    added%count = old%count + total(line)
  end function

  subroutine fill(line, value)
    integer, contiguous, intent(out) :: line(:)
    type(tally), intent(in) :: value
    !$acc kernels
    line = value%count
    !$acc end kernels
  end subroutine

  subroutine add(line, more)
    integer, contiguous :: line(:), more(:)
    !$acc kernels
    line = line + more
    more = 0
    !$acc end kernels
  end subroutine

  subroutine bump(list)
    type(tally), contiguous :: list(:)
    !$acc kernels
    list%count = list%count + 1
    !$acc end kernels
  end subroutine

  subroutine star(words)
    character(*), contiguous, optional :: words(:)
    if (.not. present(words)) return
    !$acc kernels
    words = '*'
    !$acc end kernels
  end subroutine
end module

program contiguous_statements
  use tallies
  implicit none
  integer :: u(4), spare(8), calls
  type(tally) :: list(3)
  character(2) :: words(3)
  u = 1
  spare = 1
  list = tally(0)
  words = '..'
  calls = 0
  !$acc data copy(u, list, words)
  !$acc kernels
  u = 2
  !$acc end kernels
  call statements(u, list, words)
  call agreeing(u)
  !$acc end data
  if (any(u /= 5) .or. any(list%count /= 1) .or. any(words /= '*')) stop 20
contains
  integer function two()
    calls = calls + 1
    two = 2
  end function

  subroutine statements(x, objects, given, missing)
    integer :: x(:), seen(9), kind
    class(tally) :: objects(:)
    character(*), optional :: given(:), missing(:)
    type(tally) :: kept
    character(4) :: text
    call bump(objects)
    call star(given)
    call star(missing)
    if (total(x(1:two())) /= 4 .or. calls /= 1) stop 1
    if (total(spare(1:4:two())) /= 2 .or. calls /= 2) stop 2
    if (.total. x /= 8) stop 3
    kept = tally(1) + x
    if (kept%count /= 9) stop 4
    seen = 0
    where (seen == 0) seen = total(x)
    text = '7'
    read (text, *) seen(total(x))
    if (seen(1) /= 8 .or. seen(8) /= 7) stop 5
    do kind = 1, 3
      named: if (calls == 0) then
        stop 6
      else if (total(x) == 8 * kind) then named
        if (kind /= 1) stop 7
      else if (kind == 2) then named
        exit named
      else named
        if (kind /= 3) stop 8
      end if named
    end do
    call add(x, spare(1:8:2))
    if (total(x) /= 12 .or. any(spare(1:8:2) /= 0) .or. any(spare(2:8:2) /= 1)) stop 9
    x = tally(5)
  end subroutine

  ! Here gfortran's copy stays. It does no harm while the host agrees with the device.
  subroutine agreeing(x)
    integer :: x(:), i, trips, same(4)
    !$acc update self(x)
    trips = 0
    do i = 1, total(x)
      trips = trips + 1
    end do
    if (trips /= 20 .or. any([(total(x(1:i)), i=1, 2)] /= [5, 10])) stop 11
    same = 0
    where (same < total(x))
      same = 5
    elsewhere
      same = total(x)
    end where
    associate (sum => total(x))
      if (sum /= 20) stop 12
    end associate
    ! Inside a construct, an array with the same values is not taken for the copy.
    select case (total(x))
    case (20)
      !$acc kernels copy(same)
      same = same + 0
      !$acc end kernels
    case default
      stop 13
    end select
    do 10 trips = 1, 2
    do 10 i = 20, total(x)
      call add(same, spare(1:8:2))
10  continue
  end subroutine
end program
