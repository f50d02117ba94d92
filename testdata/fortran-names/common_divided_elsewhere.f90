! A variable of another file spans several members of a common block, which keep their own counts.
! with: common_divided_elsewhere.part.f90
program common_divided_elsewhere
  common /work/ factor, x(8), y(8)
  x = 1
  y = 2
  factor = 3
  !$acc data copy(/work/)
  call add_columns
  !$acc end data
  if (any(y /= 5)) stop 1

  !$acc enter data copyin(/work/)
  !$acc enter data copyin(y)
  call add_columns
  call double_all
  if (factor /= 6 .or. any(x /= 2)) stop 2
  !$acc exit data delete(/work/)
  !$acc kernels present(y)
  y = y + 1
  !$acc end kernels
  !$acc exit data copyout(y)
  if (any(y /= 17)) stop 3
end program
