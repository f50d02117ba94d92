! flags: -mcmodel=medium
common /big/ a(100000)
!$acc kernels
a = 2
!$acc end kernels
if (any(a /= 2)) stop 1
end
