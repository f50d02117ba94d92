! Device code calls routines whose bodies are in another file's submodule.
! with: submodule_interfaces.part.f90 submodule_bodies.part.f90
program submodule_routines
  use gases
  implicit none
  real :: energy(4, 3), top(3)
  integer :: i
  energy = 1
  gamma_less_one = 0.5
  !$acc update device(gamma_less_one)
  !$acc parallel loop copy(energy)
  do i = 1, 3
    call heat(energy(:, i), real(i))
    top(i) = pressure(energy(4, i))
  end do
  if (any(top /= [1., 1.5, 2.])) stop 1
end program
