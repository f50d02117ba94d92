! Every way of passing an argument gives what the same code gives on the host.
! minfo: Generating implicit acc routine seq
! minfo: Generating acc routine vector
module tools
  implicit none
  real :: weights(0:2) = [0.25, 0.5, 0.25]
  real, allocatable :: offsets(:)
  integer :: shift = 1
  interface norm
    module procedure norm_scalar, norm_vector, norm_whole
  end interface
  interface operator(.dot.)
    module procedure dot
  end interface
  interface operator(.twice.)
    module procedure twice
  end interface
  interface sqrt
    module procedure whole_root
  end interface
contains
  pure real function norm_scalar(x)
    real, intent(in) :: x
    norm_scalar = abs(x)
  end function
  pure function norm_vector(x) result(total)
    !$acc routine seq
    real, intent(in) :: x(:)
    real :: total
    total = sum(abs(x))
  end function
  pure integer function norm_whole(k)
    integer, value :: k
    k = abs(k)
    norm_whole = k
  end function
  pure real function dot(a, b)
    real, intent(in) :: a(:), b(0:)
    integer :: i
    dot = 0
    do i = 1, size(a)
      dot = dot + a(i) * b(i - 1)
    end do
  end function
  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function
  integer function whole_root(k)
    integer :: k
    whole_root = int(sqrt(real(k)))
  end function
  elemental subroutine swap(a, b)
    real, intent(inout) :: a, b
    real :: t
    t = a; a = b; b = t
  end subroutine
  recursive integer function steps(n) result(count)
    integer, intent(in) :: n
    count = shift
    if (n <= 1) return
    count = count + steps(n / 2)
  end function
  subroutine smooth(n, x, scale, bias)
    !$acc routine vector
    integer :: n, i
    real :: x(n), copy(0:n + 1)
    real, optional, intent(in) :: scale, bias(:)
    real :: edge = -1
    copy = edge
    copy(1:n) = x
    !$acc loop vector
    do i = 1, n
      x(i) = (weights .dot. copy(i - 1:i + 1)) + offsets(i)
      if (present(scale)) x(i) = x(i) * scale
      if (present(bias)) x(i) = x(i) + bias(i)
    end do
  end subroutine
  subroutine extremes(x, low, high)
    real, intent(in) :: x(2, *)
    real, intent(out) :: low
    real :: high
    low = minval(x(:, 1:2))
    high = maxval(x(:, 1:2))
  end subroutine
end module

program routines
  use tools
  implicit none
  integer, parameter :: n = 6, m = 40
  real :: a(n, m), b(m, n), device(n, m, 2), host(n, m, 2), gain, low, high, x, square
  integer :: i, j
  real, external :: outside
  square(x) = x * x + gain

  gain = 3
  offsets = [(real(i), i=1, n)]
  call reset()
  !$acc parallel loop
  do j = 1, m
    include 'routines.inc'
  end do
  device = reshape([a, transpose(b)], shape(device))
  call reset()
  do j = 1, m
    include 'routines.inc'
  end do
  host = reshape([a, transpose(b)], shape(host))
  if (any(abs(device - host) > 1e-5 * abs(host))) error stop 1
contains
  subroutine reset()
    a = reshape([(real(mod(i * 7, 23) - 9), i=1, n * m)], shape(a))
    b = transpose(a) + 1
  end subroutine
  real function scaled(k)
    integer, intent(in) :: k
    scaled = gain * k
  end function
end program

function outside(x, k)
  k2 = k + 1
  outside = x + k2
end function
