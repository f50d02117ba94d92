! Routines share common blocks with their caller under other names, and give arrays.
program commons_and_results
  implicit none
  integer :: i
  real :: factor, totals(50), v(3, 50), w(3, 50)
  common /work/ factor, totals

  factor = 2
  v = spread([1., 2., 3.], 2, 50)
  !$acc parallel loop
  do i = 1, 50
    w(:, i) = cross(cross(v(:, i), [0., 0., real(i)]), v(:, i)) + 1
    call record(i, sum(cross(w(:, i), v(:, i))))
    totals(i) = totals(i) + 1
  end do
  do i = 1, 50
    if (any(w(:, i) /= cross(cross(v(:, i), [0., 0., real(i)]), v(:, i)) + 1)) error stop 1
    if (totals(i) /= 2 * sum(cross(w(:, i), v(:, i))) + 1) error stop 2
  end do
contains
  pure function cross(a, b) result(c)
    real, intent(in) :: a(3), b(:)
    real :: c(0:2)
    c = cshift(a, 1) * cshift(b, 2) - cshift(a, 2) * cshift(b, 1)
  end function
end program

subroutine record(k, x)
  common /work/ f, t(5, 10)
  t(mod(k - 1, 5) + 1, (k - 1) / 5 + 1) = f * x
end subroutine
