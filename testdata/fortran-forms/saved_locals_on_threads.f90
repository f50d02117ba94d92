! `-Msave` saves the program's variables, and none that threads would share for a directive.
! flags: -Msave -mp
module steps
  implicit none
contains
  subroutine step(line)
    integer :: line(:)
    !$acc kernels
    line = line + 1
    !$acc end kernels
  end subroutine

  integer function counted(is_first)
    use, intrinsic :: iso_fortran_env, only: int32
    implicit none
    logical :: is_first
    integer(int32) :: calls
    integer, save :: spare
    block
      integer :: inner
      if (is_first) then
        calls = 0
        inner = 10
      end if
      calls = calls + 1
      inner = inner + 10
      counted = calls + inner
    end block
  end function

  recursive integer function depth(n) result(found)
    integer :: n, own
    own = n
    found = 0
    if (n > 0) found = depth(n - 1)
    found = found + own
  end function
end module

program saved_locals_on_threads
  use steps
  implicit none
  integer :: plane(8, 4), column, turn
  plane = 0
  !$omp parallel do num_threads(4) private(turn)
  do column = 1, 4
    do turn = 1, 2000
      call step(plane(:, column))
    end do
  end do
  if (any(plane /= 2000)) stop 1
  if (counted(.true.) /= 21 .or. depth(3) /= 6) stop 2
  if (counted(.false.) /= 32) stop 3
end program
