! Host code with arrays that gfortran copies builds, and gives gfortran's results.
! flags: -mp -std=legacy
module procedures
  type t
    real :: x = 1, y = 2
  end type
  type holder
    type(t), allocatable :: c(:)
  end type
  interface assignment(=)
    module procedure take_pointer
  end interface
contains
  subroutine double(v)
    real, contiguous :: v(:)
    v = 2 * v
  end subroutine

  subroutine double_wide(v)
    real(8), contiguous :: v(:)
    v = 2 * v
  end subroutine

  subroutine bump(v)
    real :: v(:)
    v = v + 1
  end subroutine

  real function total(v)
    real, intent(in) :: v(:)
    total = sum(v)
  end function

  function slot(v) result(r)
    real, intent(in) :: v(:)
    real, pointer :: r
    real, target, save :: slots(4) = 0
    r => slots(size(v))
  end function

  function from_zero(v) result(r)
    real, intent(in) :: v(:)
    real, pointer :: r(:)
    allocate(r(0:size(v) - 1))
    r = 3 * v
  end function

  subroutine take_pointer(a, b)
    type(t), intent(inout) :: a(:)
    real, pointer, intent(in) :: b(:)
    a%x = b + lbound(b, 1)
  end subroutine

  function summed(v) result(r)
    type(t), intent(in), contiguous :: v(:)
    class(t), allocatable :: r
    allocate(r)
    r%x = sum(v%x)
  end function

  subroutine implicit_types(b, d)
    implicit real(8) (d)
    dimension b(:), d(:), e(4)
    common /shared/ c(2, 2)
    kind = 3
    c = 1
    e = 1
    call double(b)
    call double_wide(d)
    call double(c(1, :))
    call double(e(1:kind:2))
    associate (k => e(:2))
      call double(k)
    end associate
    if (any(b /= 2) .or. any(d /= 2) .or. sum(c) /= 6 .or. sum(e) /= 9) error stop 1
  end subroutine

  subroutine never_evaluated(n)
    type(holder), allocatable :: none(:)
    type(holder), pointer :: p
    type(t) :: empty(3, n)
    p => null()
    if (size([(total(none(1)%c%x), i=1, n)]) /= 0) error stop 2
    print *, (i * total(none(1)%c%x), i=1, n), (total(empty(:, 1)%x), i=1, n)
    if (kind(total(p%c%x)) /= 4) error stop 3
    if (storage_size(total(p%c%x)) /= 32) error stop 4
  end subroutine

  subroutine loops()
    type(t) :: a(2, 3)
    real :: r(3)
    r = 0
    !$omp taskloop shared(r)
    do i = 1, int(total(a(:, 1)%x))
      r(i) = 1
    end do
    !$omp parallel master taskloop
    do i = 1, int(total(a(:, 1)%x))
      r(i) = r(i) + 1
    end do
    !$omp end parallel master taskloop
    if (any(r /= [2, 2, 0])) error stop 5
    r = [(total(a(iand(i, 1) + 1, :)%x), i=1, 3)]
    if (any(r /= 3)) error stop 6
  end subroutine

  subroutine pointer_result()
    type(t) :: a(2)
    a = from_zero(a%y)
    if (any(a%x /= 6)) error stop 7
  end subroutine

  subroutine class_result(a)
    type(t) :: a(:)
    a = summed(a)
    if (any(a%x /= 3)) error stop 8
  end subroutine

  subroutine odd_forms()
    type(t) :: a(4)
    slot(a%x) = 5
    if (slot(a%y) /= 5) error stop 9
    last = 2
    call bump(a(1:last + 0.5)%x)
    if (any(a%x /= [2, 2, 1, 1])) error stop 10
  end subroutine
end module

function first()
  use procedures
  complex :: first(2), second(2)
entry second()
  second = 1
  call bump(second%re)
end function

program main
  use procedures
  interface
    function second()
      complex :: second(2)
    end function
  end interface
  type(t) :: a(3)
  real :: b(3) = 1
  real(8) :: d(3) = 1
  call implicit_types(b, d)
  call never_evaluated(0)
  call loops()
  call pointer_result()
  call class_result(a)
  call odd_forms()
  if (any(second() /= 2)) error stop 11
end program
