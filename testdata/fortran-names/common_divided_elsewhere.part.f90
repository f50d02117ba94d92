subroutine add_columns
  common /work/ steps, u(8, 2)
  !$acc parallel loop present(/work/)
  do i = 1, 8
    u(i, 2) = steps * u(i, 1) + u(i, 2)
  end do
end subroutine

subroutine double_all
  common /work/ all(17)
  !$acc kernels
  all = 2 * all
  !$acc end kernels
  !$acc update self(all(1:9))
end subroutine
