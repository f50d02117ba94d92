! A routine uses its module's private pointers, which the caller cannot name.
! with: private_pointers.part.f90
program private_pointers
  use hidden_table
  implicit none

  call check([-1, -1])
  call set_up
  call check([68, 78])
  call aim_at_odd_rows
  call check([64, 84])
contains
  subroutine check(expected)
    integer :: expected(2), i
    real :: found(2)
    !$acc parallel loop
    do i = 1, 2
      found(i) = looked_up(i)
    end do
    if (any(found /= expected)) error stop
  end subroutine
end program
