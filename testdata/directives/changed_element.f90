! A bound that is an element of an array follows a store at a subscript that is not constant.
program changed_element
  implicit none
  integer :: counts(3), k
  real :: a(9)
  counts = 1
  a = 0
  !$acc data copy(counts)
  !$acc parallel loop
  do k = 1, 3
    counts(k) = 3 * k
  end do
  call fill(a, counts(2))
  !$acc end data
  if (sum(a) /= 6) stop 1
contains
  subroutine fill(line, count)
    real :: line(*)
    integer :: count, i
    !$acc kernels present(count) ! warning: bound-in-data-clause
    do i = 1, count
      line(i) = 1
    end do
    !$acc end kernels
  end subroutine
end program
