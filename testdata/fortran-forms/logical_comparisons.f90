! `==` between logicals is `.eqv.`, but binds as a comparison, and yields to the user's operator.
module contrary
  interface operator(==)
    module procedure never
  end interface
contains
  logical function never(a, b)
    logical, intent(in) :: a, b
    never = .false. .and. a .and. b
  end function
  logical function same(a)
    logical :: a
    same = a == a
  end function
end module

program logical_comparisons
  use contrary, only: same
  type switch
    logical :: on = .true.
  end type
  type(switch) :: s
  logical :: yes = .true., no = .false., flags(4)
  integer :: i
  if (no .EQ. yes .AND. no) stop 1
  if (.not. (yes .or. no /= yes)) stop 2
  if (s%on .ne. &
      yes .or. 1 == 2) stop 3
  if (((no == no) == yes) /= yes) stop 4
  if (same(yes)) stop 5
  !$acc parallel loop
  do i = 1, 4
    flags(i) = (i > 2) == yes .and. i /= 4
  end do
  if (any(flags .ne. [no, no, yes, no])) stop 6
end program
