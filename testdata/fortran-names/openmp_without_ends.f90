! OpenMP's loop directives inside a shared loop need no `end`.
! flags: -mp
program openmp_without_ends
  real :: a(8, 8)
  a = 1
  !$omp parallel do
  !$acc parallel loop
  do j = 1, 8
    !$omp simd
    do i = 1, 8
      a(i, j) = a(i, j) + i
    end do
  end do
  !$omp end parallel do
  if (sum(a) /= 352) stop 1
end program
