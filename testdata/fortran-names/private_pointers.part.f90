module hidden_table
  implicit none
  private
  public :: set_up, aim_at_odd_rows, looked_up
  real, pointer :: table(:, :) => null(), factor => null()
  !$acc declare create(table, factor)
contains
  subroutine set_up
    integer :: i
    allocate (table(0:3, 2), factor)
    table = reshape([(i, i = 1, 8)], [4, 2])
    factor = 10
    !$acc update device(table, factor)
  end subroutine
  subroutine aim_at_odd_rows
    real, pointer :: odd(:, :)
    odd => table(1::2, :)
    table => odd
  end subroutine
  real function looked_up(i)
    !$acc routine seq
    integer, intent(in) :: i
    looked_up = -1
    if (associated(table)) looked_up = factor * table(i, 2) + size(table)
  end function
end module
