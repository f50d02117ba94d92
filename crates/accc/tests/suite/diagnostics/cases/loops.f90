module state
  integer, parameter :: nx = 64
  real :: flux(5, nx, nx, nx), prim(5, nx, nx, nx), gain, loss
  !$acc declare create(loss)
contains
  real function scaled(x)
    !$acc routine seq
    real, value :: x
    scaled = gain * x - loss + nx ! warning: missing-declare … `gain`
  end function
  subroutine fluxes
    !$acc parallel loop gang
    do j = 1, nx
      !acc loop worker ! warning: sentinel-typo … `!$acc loop worker
      do k = 1, nx
        !$acc loop vector
        do l = 1, nx
          flux(1:5, j, k, l) = prim(1:5, j, k, l)**2 ! remark: uncoalesced-access
        end do
      end do
    end do
  end subroutine
  subroutine fill(n, a)
    real :: a(n)
    !$acc parallel loop
    do i = 1, n
      a(i) = 0
    end do
  end subroutine
  subroutine entered(m, a)
    real :: a(m)
    !$acc enter data copyin(m) ! warning: bound-in-data-clause … `m`
    call fill(m, a)
  end subroutine
end module
subroutine races(n, a, b)
  real :: a(n), b(n)
  !$acc kernels loop independent
  do i = 2, n ! warning: race … `a(i-1)`
    a(i) = a(i-1) + 1
  end do
  !$acc kernels loop independent
  do i = 2, n, 2
    a(i) = a(i-1) + b(i)
  end do
end
subroutine letters_are_no_dimension(words, n)
  character(32) :: words(n)
  !$acc parallel loop gang vector
  do i = 1, n
    words(i) = 'abc'
  end do
end
