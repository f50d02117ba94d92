module state
  implicit none
  real, allocatable :: field(:)
  real :: gain, table(2) = [5, 7]
  integer :: visits
  !$acc declare create(field, gain, visits) copyin(table)
contains
  subroutine visit(i)
    !$acc routine seq
    integer, intent(in) :: i
    field(i) = field(i) * gain + table(2)
    !$acc atomic
    visits = visits + 1
  end subroutine
end module
