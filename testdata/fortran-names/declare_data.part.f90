module state
  implicit none
  real, allocatable :: field(:)
  real :: gain, table(2) = [5, 7]
  integer :: visits
  real, allocatable :: offsets(:)
  private :: table, offsets
  !$acc declare create(field, gain, visits, offsets) copyin(table)
contains
  subroutine prepare()
    if (.not. allocated(offsets)) allocate (offsets(-1:0))
    offsets = [3, 4]
    !$acc update device(offsets)
    offsets = 0
  end subroutine

  subroutine visit(i)
    !$acc routine seq
    integer, intent(in) :: i
    field(i) = field(i) * gain + table(1) + offsets(0) - size(offsets)
    !$acc atomic
    visits = visits + 1
  end subroutine
end module
