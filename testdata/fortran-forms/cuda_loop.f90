! flags: -cuda
real :: a(8)
!$cuf kernel do <<<*, *>>> ! error: CUDA Fortran's `!$cuf kernel` loop
do i = 1, 8
  a(i) = 0
end do
end
