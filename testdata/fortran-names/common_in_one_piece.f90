! A common block lies in one piece on the device, where procedures or `equivalence` divide it in several ways.
! Each member has its own counts.
program common_in_one_piece
  common /work/ x(8), y(8), factor
  dimension longer(20)
  common /counts/ i1(8), i2(8)
  equivalence (longer(1), i1(1))
  x = 1
  y = 2
  factor = 3
  !$acc data copy(/work/)
  call add_columns
  !$acc end data
  if (any(y /= 5)) stop 1

  !$acc enter data copyin(/work/)
  !$acc exit data delete(factor)
  !$acc kernels present(x, y)
  y = y + 3 * x
  !$acc end kernels
  !$acc exit data copyout(x)
  !$acc exit data copyout(y)
  if (any(y /= 8)) stop 2

  call declared
  if (any(y /= 11) .or. factor /= 4) stop 3

  !$acc data copy(x, y)
  !$acc kernels copy(/work/)
  y = x * factor
  !$acc end kernels
  !$acc end data
  if (any(y /= 4)) stop 5

  longer = 1
  !$acc data copy(/counts/)
  !$acc parallel loop
  do i = 1, 20
    longer(i) = longer(i) + i
  end do
  !$acc end data
  if (i2(8) /= 17 .or. longer(20) /= 21) stop 4
end program

subroutine add_columns
  common /work/ u(8, 2), weight
  !$acc parallel loop present(/work/)
  do i = 1, 8
    u(i, 2) = weight * u(i, 1) + u(i, 2)
  end do
end subroutine

subroutine declared
  common /work/ x(8), y(8), factor
  !$acc declare create(/work/)
  !$acc update device(/work/)
  call add_columns
  !$acc serial
  factor = factor + 1
  !$acc end serial
  !$acc update self(/work/)
end subroutine
