! Functions, bindings and procedure pointers get an array that has no gaps as itself, too.
! with: contiguous_references.part.f90
! flags: -mp
module own_types
  use totals
  implicit none
  type, abstract :: counter
  contains
    procedure(total), deferred, nopass :: count
  end type
  type, extends(counter) :: adder
  contains
    procedure, nopass :: count => total
  end type
end module

program contiguous_references
  use own_types
  integer :: u(4, 2), v(4)
  character(2) :: words(3)
  u = 1
  words = '..'
  !$acc data copyin(u, words)
  !$acc kernels
  u = 2
  words = '**'
  !$acc end kernels
  call statements(u(:, 1))
  call callees(u(:, 1), u, total)
  call arguments(u, words)
  call device_addresses(u(:, 1))
  !$acc end data
  v = [1, 2, 3, 4]
  call unchanged(v)
contains
  subroutine statements(x)
    integer :: x(:)
    character(4) :: text
    integer, allocatable :: made(:)
    n = total(x) + total(line=x(1:2))
    if (n /= 12) stop 1
    if (total(x) /= 8) stop 2
    write (text, '(i4)') total(x)
    allocate (made(total(x)))
    if (text /= '   8' .or. size(made) /= 8) stop 3
    if (total(x) == 0) then
      stop 4
    else if (total(x) == 8) then
      kept = 5
    else
      stop 5
    end if
    named: if (total(x) == 8) then
      if (kept /= 5) stop 6
    end if named
    n = 0
    do while (n < total(x))
      n = n + 1
    end do
10  if (total(x) > 7) n = n + total(x)
    if (n < 24) go to 10
    if (n /= 24) stop 7
  end subroutine

  subroutine callees(x, plane, given)
    integer :: x(:), plane(:, :)
    procedure(total) :: given
    procedure(total), pointer :: own
    type(gauge) :: gauges(2)
    class(counter), allocatable :: any_counter
    own => total
    chosen => total
    gauges(2)%hook => total
    allocate (adder :: any_counter)
    if (given(x) /= 8 .or. own(x) /= 8 .or. chosen(x) /= 8) stop 11
    if (gauges(2)%hook(x) /= 8) stop 12
    if (gauges(1)%of(x) /= 8 .or. gauges(1)%of(plane) /= 16) stop 13
    if (any_counter%count(x) /= 8) stop 14
    associate (first => gauges(1))
      if (first%of_line(x) /= 8) stop 15
    end associate
  end subroutine

  subroutine arguments(plane, list)
    integer :: plane(:, :)
    character(*) :: list(:)
    associate (column => plane(:, 2), whole => plane)
      if (total(column) /= 8) stop 21
      if (total(whole(:, 1)) /= 8) stop 22
      if (total(column(1:size(column):1)) /= 8) stop 24
    end associate
    if (stars(list) /= 3) stop 23
  end subroutine

  subroutine device_addresses(x)
    integer :: x(:)
    !$acc host_data use_device(x)
    call clear_on_device(x)
20  if (size(x) > 0) call clear_on_device(x)
    !$acc end host_data
    if (total(x) /= 0) stop 31
  end subroutine

  subroutine unchanged(x)
    integer :: x(:), i, sums(4)
    x = reversed(x)
    if (any(x /= [4, 3, 2, 1])) stop 41
    if (total(x(1:4:2)) /= 6) stop 42
    i = 1
    sums = [(total(x(1:i)), i=1, 4)]
    if (any(sums /= [4, 7, 9, 10])) stop 44
    where (x > 2)
      sums = reversed(x)
    end where
    !$omp atomic
    i = i + total(x)
    if (any(sums /= [1, 2, 9, 10]) .or. i /= 11) stop 45
  end subroutine
end program
