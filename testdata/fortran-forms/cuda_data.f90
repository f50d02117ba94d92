real, allocatable, device :: a(:) ! error: CUDA Fortran's `device` attribute
!$acc wait
end
