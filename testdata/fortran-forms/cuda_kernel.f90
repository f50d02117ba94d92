module kernels
contains
  attributes(global) subroutine fill(a) ! error: CUDA Fortran's `attributes(global)`
    real :: a(*)
  end subroutine
end module
