module state
  integer, parameter :: cells = 4
  integer :: first = 1, last = 3
  real*8, allocatable :: level(:, :, :), rate(:, :, :)
end module
