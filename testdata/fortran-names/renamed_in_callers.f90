! A construct has an `associate` name for a module's variable that its callee names directly.
module renamed_in_callers_data
  implicit none
  type record
    integer :: a(8)
  end type
  type(record) :: g, h
  integer :: plain(8)
contains
  integer function after_component(i)
    integer :: i
    after_component = g%a(i) + 1
  end function

  integer function after_plain(i)
    integer :: i
    after_plain = plain(i) + 1
  end function

  integer function after_whole(i)
    integer :: i
    type(record) :: copy
    copy = h
    after_whole = copy%a(i) + 1
  end function
end module

program renamed_in_callers
  use renamed_in_callers_data
  implicit none
  integer :: i

  g%a = 0
  h%a = 0
  plain = 0
  associate (a => g%a, b => plain(2:), c => h%a)
    !$acc kernels
    do i = 2, 8
      a(i) = after_component(i - 1)
      b(i - 1) = after_plain(i - 1)
    end do
    !$acc end kernels
    !$acc kernels
    do i = 2, 8
      c(i) = after_whole(i - 1)
    end do
    !$acc end kernels
  end associate
  if (g%a(8) /= 7 .or. plain(8) /= 7 .or. h%a(8) /= 7) error stop 1
end program
