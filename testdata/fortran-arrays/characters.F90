! Character comparison, assignment and select case, against the same statements on the host.
! stdout: [north] x
! stdout: a name that is longer than one call takes!
program characters
  implicit none
  character(*), parameter :: north = 'north'
  character(8), parameter :: padded = 'so' // "uth"
  character(6) :: names(-1:4, 2)
  character(12) :: words(4, 2)
  integer :: r(16, 2), way

  do way = 1, 2
    names(:, way) = ['north ', 'south ', '  east', 'west  ', '      ', 'nort' // char(200) // 'x']
    call run(way, 'a name that is longer than one call takes', names(4:-1:-1, way), words(:, way), r(:, way))
  end do
  if (any(r(:, 1) /= r(:, 2))) error stop 1
  if (any(names(:, 1) /= names(:, 2)) .or. any(words(:, 1) /= words(:, 2))) error stop 2
contains
  subroutine run(way, mode, list, words, r)
    integer :: way, r(16), i
    character(*) :: mode, list(:)
    character :: letter, words(4)*12

    letter = 'x'
    if (way == 1) then
#include "characters.inc"
    else
      !$acc kernels copyin(mode) copyout(words(1:4))
      print *, '[', list(6)(:5), '] ', letter
      print *, trim(mode), '!'
#include "characters.inc"
      !$acc end kernels
    end if
  end subroutine
end program
