module gases
  implicit none
  real :: gamma_less_one
  !$acc declare create(gamma_less_one)
  interface
    module real function pressure(energy)
      !$acc routine seq
      real, intent(in) :: energy
    end function
    module subroutine heat(column, by)
      !$acc routine seq
      real :: column(:)
      real, value :: by
    end subroutine
  end interface
end module
