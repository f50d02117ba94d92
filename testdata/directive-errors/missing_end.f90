subroutine unbalanced(a)
  real :: a(4)
  if (a(1) > 0) then
    !$acc kernels  ! error: this `kernels` has no `end kernels` in the same block
    a = 0
  end if
  !$acc end kernels
end subroutine
