subroutine axpy(n, a, x, y)
  !$acc routine seq
  real :: x(n), y(n)
  y = y + a * x
end subroutine

real(8) function cube(x)
  !$acc routine seq
  real(8), value :: x
  cube = x**3
end function
