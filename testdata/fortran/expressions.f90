! Operators, kinds and intrinsics, against the host's answers.
program expressions
  use, intrinsic :: iso_fortran_env, only: int64, dp => real64
  implicit none
  integer, parameter :: sp = selected_real_kind(6), short = selected_int_kind(4)
  real(dp), parameter :: pi = 4 * atan(1.0_dp), tenth = 0.1
  integer :: a, b, k, ints(30)
  integer(int64) :: wide(3)
  integer(short) :: small
  real(kind=dp) :: x, reals(20)
  real(sp) :: y
  complex(dp) :: z, roots(5)
  logical :: flags(4)
  logical(1) :: yes

  a = -7; b = 3; k = 5; x = 1.75_dp; y = 0.3; z = (3, -4); small = -2; yes = .true.
  !$acc serial copyout(ints, wide, reals, roots, flags)
  ints(1) = 2**b**2
  ints(2) = -b**2
  ints(3) = 20 / (-b) * 2
  ints(4) = a**b
  ints(5) = b**a
  ints(6) = (-1)**a
  ints(7) = mod(a, b)
  ints(8) = modulo(a, b)
  ints(9) = modulo(k, -b)
  ints(10) = sign(k, a)
  ints(11) = nint(-x)
  ints(12) = int(-x)
  ints(13) = floor(-x)
  ints(14) = ceiling(x)
  ints(15) = ishft(a, -28)
  ints(16) = ishft(b, k)
  ints(17) = shifta(a, 1)
  ints(18) = ishft(a, 27 + k)
  ints(19) = ieor(ior(k, 8), iand(a, 6))
  ints(20) = ibclr(ibset(k, b), 0)
  ints(21) = not(a)
  ints(22) = max(a, b, k) + min(a, b)
  ints(23) = dim(k, b) + dim(b, k)
  ints(24) = ishft(small, -8)
  ints(25) = abs(a) + abs(small)
  ints(26) = z
  ints(27) = huge(small) + kind(x)
  ints(28) = 2**a
  ints(29) = a / 2
  ints(30) = a**(-1) + a**0
  wide(1) = 3000000000_int64 * b
  wide(2) = 2_int64**(8 * k)
  wide(3) = nint(x * 1d10, kind=int64)
  reals(1) = pi
  reals(2) = tenth
  reals(3) = x**5
  reals(4) = x**(-2)
  reals(5) = (-x)**k
  reals(6) = x**y
  reals(7) = a / 2 * x
  reals(8) = real(x)
  reals(9) = real(z) + aimag(z) * abs(z)
  reals(10) = sqrt(x) + exp(x) + dlog(x) + log10(x)
  reals(11) = sin(x) + cos(x) + tan(x) + tanh(x)
  reals(12) = atan2(x=x, y=dble(y))
  reals(13) = modulo(-x, 0.5_dp)
  reals(14) = sign(x, -0.5d0)
  reals(15) = aint(x) + anint(x)
  reals(16) = epsilon(y)
  reals(17) = erf(x) + gamma(x)
  reals(18) = 1.e-3 + 2.d0 + .5
  reals(19) = real(b, dp) / 7
  reals(20) = hypot(x, x)
  roots(1) = sqrt(z)
  roots(2) = conjg(z) * x + 1
  roots(3) = cmplx(x, b, dp) / z
  roots(4) = z**2 - (0, 1.5)
  roots(5) = exp(-z)
  flags(1) = yes .eqv. a < b
  flags(2) = .not. yes .or. btest(k, 1)
  flags(3) = z == (3, -4) .neqv. .false.
  flags(4) = 1.eq.b.or.isnan(x)
  !$acc end serial

  if (any(ints /= [512, -9, -12, -343, 0, -1, -1, 2, -1, -5, -2, -1, -2, 2, 15, 96, -4, 0, 13, 12, &
                   6, -2, 2, 255, 9, 3, 32775, 0, -3, 1])) error stop 1
  if (any(wide /= [9000000000_int64, 2_int64**40, 17500000000_int64])) error stop 2
  if (any(abs(reals / [real(dp) :: pi, tenth, x**5, x**(-2), (-x)**k, x**y, a / 2 * x, real(x), -17, &
                       sqrt(x) + exp(x) + log(x) + log10(x), sin(x) + cos(x) + tan(x) + tanh(x), &
                       atan2(dble(y), x), 0.25, -x, 3, epsilon(y), erf(x) + gamma(x), &
                       1.e-3 + 2.d0 + .5, 3 / 7d0, hypot(x, x)] - 1) > 1d-13)) error stop 3
  if (any(abs(roots - [sqrt(z), conjg(z) * x + 1, cmplx(x, b, dp) / z, z**2 - (0, 1.5), exp(-z)]) &
          > 1d-13)) error stop 4
  if (any(flags .neqv. [.true., .false., .true., .false.])) error stop 5
end program
