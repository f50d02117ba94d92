! Pointers, optional arguments, `associate` and `block`.
program pointers
  implicit none
  type field
    real, allocatable :: u(:)
    integer :: n
  end type
  enum, bind(c)
    enumerator :: first = 4, second
  end enum
  real, target :: a(200), s
  real, pointer :: p(:), q(:), r, unset(:) => null()
  real, allocatable :: scalar
  type(field) :: f
  integer :: i

  a = 1
  p(0:) => a(1:199)
  q => a(2:200)
  !$acc kernels copy(a)
  do i = 1, 199
    q(i) = p(i - 1) + 1
    if (associated(unset)) q(i) = unset(i)
  end do
  !$acc end kernels
  if (a(200) /= 200) error stop 1

  p => a(200:1:-2)
  r => s
  s = 0
  scalar = 2
  !$acc serial
  p = scalar
  r = second
  scalar = 3
  !$acc end serial
  if (a(200) /= 2 .or. a(199) /= 199 .or. a(2) /= 2 .or. s /= 5 .or. scalar /= 3) error stop 2

  a = 0
  call add(a)
  call add(a, scale=2.0)
  call add(a, spread(1.0, 1, 200), total=s)
  if (any(a /= 5) .or. s /= 5) error stop 3

  allocate (f%u(0))
  !$acc serial copyout(s)
  s = merge(1, 0, has(f%u)) + merge(2, 0, has(unset)) + merge(4, 0, has(p))
  !$acc end serial
  if (s /= 5) error stop 5
  deallocate (f%u)

  f%n = 100
  allocate (f%u(0:99), source=1.0)
  associate (u => f%u, n => f%n, odd => a(1::2), half => f%n / 2)
    !$acc parallel loop
    do i = 1, n
      associate (here => u(i - 1), twice => 2 * i)
        block
          real :: parts(i), a
          parts = 1
          a = sum(parts)
          here = here + a + twice
        end block
        odd(i) = here + half
      end associate
    end do
    !$acc kernels
    u(1:) = f%u(:98)
    !$acc end kernels
  end associate
  if (f%u(99) /= 298 .or. f%u(1) /= 4 .or. a(199) /= 351 .or. a(200) /= 5) error stop 4
contains
  subroutine add(x, y, scale, total)
    real :: x(:)
    real, optional :: y(:), scale, total
    integer :: i
    !$acc parallel loop copyin(y, scale)
    do i = 1, size(x)
      x(i) = x(i) + chosen(scale)
      if (present(y)) x(i) = x(i) + y(i)
    end do
    !$acc kernels
    if (present(total)) total = x(1)
    !$acc end kernels
  end subroutine
  logical function has(x)
    real, optional :: x(:)
    has = present(x)
  end function
  real function chosen(scale)
    real, optional :: scale
    chosen = 1
    if (present(scale)) chosen = scale
  end function
end program
