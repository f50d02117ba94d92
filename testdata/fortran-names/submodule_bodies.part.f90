submodule (gases) ideal
contains
  module real function pressure(energy)
    real, intent(in) :: energy
    pressure = gamma_less_one * energy
  end function

  module procedure heat
    column = column + by
  end procedure
end submodule
