! Each loop has directives of both kinds, and must run exactly once.
integer :: a(100), i, total
a = 0

!$OMP PARALLEL DO &
!$OMP SCHEDULE(STATIC)
!$acc parallel loop
do i = 1, 100
  a(i) = a(i) + 1
end do
!$acc end parallel
!$OMP END PARALLEL DO

!$acc parallel loop
!$omp parallel do
do i = 1, 100
  a(i) = a(i) + 1
end do
!$omp end parallel do

!$acc kernels
!$omp parallel
!$omp do
do i = 1, 100
  a(i) = a(i) + 1
end do
!$omp end parallel
!$acc end kernels

total = 0
!$omp parallel num_threads(3)
!$omp do reduction(+:total)
!$acc parallel loop reduction(+:total)
do i = 1, 100
  total = total + a(i)
end do
!$omp end do nowait
!$omp barrier
!$acc kernels
!$omp workshare
a = a + 1
!$omp end workshare
!$acc end kernels
!$omp end parallel

!$omp target teams distribute parallel do
!$acc data copy(a)
!$acc parallel loop
do i = 1, 100
  a(i) = a(i) + 1
end do
!$acc end data
!$omp end target teams distribute parallel do

!$omp parallel num_threads(3)
!$acc kernels
!$omp do
do i = 1, 100
  a(i) = a(i) + 1
end do
!$omp end parallel
!$acc end kernels

if (any(a /= 6) .or. total /= 300) stop 1
