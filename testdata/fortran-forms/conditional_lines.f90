! Without -mp, `!$` lines are comments. `!@acc` lines are code.
program conditional_lines
  !@acc use openacc
  implicit none
  integer :: a(10), i
  logical :: found = .false.
  !$acc data copyout(a)
  !@acc found = &
  !@acc   acc_is_present(a)
  !$acc parallel loop
  do i = 1, 10
    a(i) = i &
    !$ + 100 &
    !@acc + 10 &
    + 1
    !$ a(i) = 0
  end do
  !$acc end data
  if (.not. found .or. any(a /= [(i + 11, i = 1, 10)])) stop 1
end program
