! Device code calls the procedures of another file's module, which has no directive, and external ones.
! with: other_routines.part.f90 external_routines.part.f90
submodule(vectors) bodies
contains
  module procedure fill
    integer :: i
    !$acc parallel loop
    do i = 1, size(x)
      x(i) = secret + separate(i) + helper()
    end do
  end procedure
  module procedure separate
    separate = k
  end procedure
end submodule

program other_routines
  use vectors, only: vector, pair, unit, operator(*), assignment(=), find => look_up, fill
  implicit none
  interface
    real(8) function cube(x)
      !$acc routine seq
      real(8), value :: x
    end function
  end interface
  !$acc routine(axpy) seq
  type(vector) :: v(3)
  type(pair) :: p(3), q(3)
  real :: x(2, 3), y(3)
  integer :: i

  x = 1
  !$acc parallel loop
  do i = 1, 3
    v(i)%x = find(i) + cube(real(i, 8))
    call axpy(2, 2.0, v(i)%x, x(:, i))
    p(i) = i * unit
    q(i) = p(i)%total()
  end do
  if (any(x(2, :) /= [23, 57, 115]) .or. v(3)%x(2) /= 57) error stop 1
  if (any(q%a /= 5) .or. any(q%b /= [7, 9, 11])) error stop 2
  call fill(y)
  if (any(y /= [21, 22, 23])) error stop 3
end program
