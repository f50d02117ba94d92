r(1) = sum(a) + sum(v(::2)) * sum(m)
r(2) = product(x(:min(n, 4))) + product(t, t > 5)
r(3) = maxval(a)
r(4) = minval(b, mask=l)
r(5) = maxval(m(n + 2:3:step))
r(6) = minval(p, p > 100)
r(7) = maxval(x, mask=x < 0)
r(8) = count(l) + 100 * count(a > 0 .and. b < 0, kind=8)
r(9:13) = sum(a, dim=1) + count(l, 1)
if (n > 0) r(14:18) = maxval(b, 1, l)
r(19:20) = maxloc(a)
r(21:22) = minloc(b, mask=l)
r(23) = maxloc(abs(v), 1)
r(24) = minloc(x * x - 9 * x, dim=1)
r(25:27) = maxloc(t)
r(28:30) = minloc(t, back=.true.)
if (n > 0) r(31:35) = maxloc(a, 1, .not. l)
r(36:38) = findloc(t, 4)
r(39) = findloc(p, 77, 1) + findloc(l(:, 2), .true., dim=1, back=.true.)
r(40) = norm2(v * 1d200)
r(41:45) = norm2(b, 1)
r(46) = iall(m + 16) + iany(p) + 32 * iparity(t)
r(47:51) = merge(1, 0, any(l, 1)) + merge(2, 0, all(a > -8, dim=1))
r(52) = merge(1, 0, parity(l)) + abs(sum(z)) + abs(dot_product(z, z(n:1:-1) + 1))
r(53) = dot_product(v, m) + merge(1, 0, dot_product(l(:, 1), l(:, 3)))
r(54) = sum(maxval(sum(t, 2), 1)) + sum(x, .false.)
x = sum(a, 2) / max(maxval(abs(x)), 1d0)
b(:, 1) = sum(b, 2)
t(:, 1, :) = minloc(t, 2)
if (any(v > 100)) then
  r(55) = 1
else if (all(x < 100)) then
  r(55) = 2
end if
do while (sum(c) > 5)
  c = c / 2
end do
do i = 1, count(p > 2)
  s = s + sum(p(:i))
end do
