! The extremes of arrays that hold NaNs, infinities or nothing, as gfortran gives them.
program not_numbers
  use ieee_arithmetic, only: ieee_value, ieee_quiet_nan, ieee_negative_inf
  implicit none
  real :: nans(300), mixed(300), lowest(300), r(5)
  integer :: places(4), i

  nans = ieee_value(1.0, ieee_quiet_nan)
  lowest = ieee_value(1.0, ieee_negative_inf)
  mixed = [(mod(i, 100), i=1, 300)]
  mixed(::7) = nans(1)
  !$acc kernels
  r = [maxval(nans), minval(nans), maxval(mixed), maxval(lowest), minval(mixed, mixed < 0)]
  places = [maxloc(nans), maxloc(mixed), minloc(mixed, back=.true.), maxloc(lowest)]
  !$acc end kernels
  if (.not. all(isnan(r(:2))) .or. any(r(3:) /= [99.0, lowest(1), huge(1.0)])) error stop 1
  if (any(places /= [1, 199, 300, 1])) error stop 2
end program
