use openacc
use ieee_arithmetic
logical :: there, here, odd
x = ieee_value(x, ieee_quiet_nan)
!$acc serial copyout(there, here, odd)
there = acc_on_device(acc_device_not_host)
here = acc_on_device(dev_type=acc_device_host)
odd = ieee_is_nan(x)
!$acc end serial
if (here .neqv. acc_get_device_type() == acc_device_host) stop 1
if ((there .eqv. here) .or. .not. odd) stop 2
end
