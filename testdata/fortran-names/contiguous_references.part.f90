module totals
  implicit none
  type :: meter
    procedure(total), pointer, nopass :: hook => null()
  contains
    procedure :: of_line
    procedure, pass(self) :: of_plane
    generic :: of => of_line, of_plane
  end type
  type, extends(meter) :: gauge
  end type
  procedure(total), pointer :: chosen
contains
  integer function total(line)
    integer, contiguous :: line(:)
    integer :: found
    !$acc kernels
    found = sum(line)
    !$acc end kernels
    total = found
  end function

  integer function of_line(self, line)
    class(meter) :: self
    integer, contiguous :: line(:)
    of_line = total(line)
  end function

  integer function of_plane(plane, self)
    class(meter) :: self
    integer, contiguous :: plane(:, :)
    of_plane = total(plane(:, 1)) + total(plane(:, 2))
  end function

  integer function stars(words)
    character(*), contiguous :: words(:)
    integer :: i, found
    found = 0
    !$acc parallel loop reduction(+:found)
    do i = 1, size(words)
      if (words(i) == '**') found = found + 1
    end do
    stars = found
  end function

  subroutine clear_on_device(line)
    integer, contiguous :: line(:)
    !$acc kernels deviceptr(line)
    line = 0
    !$acc end kernels
  end subroutine

  pure function reversed(line)
    integer, contiguous, intent(in) :: line(:)
    integer :: reversed(size(line)), i
    do i = 1, size(line)
      reversed(i) = line(size(line) + 1 - i)
    end do
  end function
end module
