! A pointer whose elements are not a whole number of elements apart stops the program.
! fails: the stride of p is not a whole number of elements
program uneven_stride
  implicit none
  type sample
    real(8) :: time
    complex(8) :: value
  end type
  type(sample), target :: samples(4)
  complex(8), pointer :: p(:)

  p => samples%value
  !$acc serial
  p(3) = 0
  !$acc end serial
end program
