b = matmul(a, c)
c = matmul(transpose(a), b) / 64 + matmul(c, c)
r(1:5) = matmul(x, a) + matmul(c, [1, 0, 2, 0, 3])
a = spread(v, 2, 5) * spread(c(2, :), dim=1, ncopies=n)
r(6:9) = spread(s, 1, 4)
r(10:33) = reshape(t, [24])
t = reshape([(i, i=1, 7)], shape(t), pad=[0, -1], order=[2, 3, 1])
x = cshift(x, 2) - cshift(v, -15)
b = cshift(b, p, 2) + eoshift(b, -1) + eoshift(a, shift=2, boundary=x, dim=2)
l = eoshift(l, [1, 0, -2, 20, 3], .true.)
r(34:43) = [s, (x(:0), 1d0 * i, s * i, i=4, 0, step), c(1, 2:4)]
r(44:49) = [((10 * i + j, i=1, 2), j=3, 1, -1)]
r(50:52) = (/ real(8) :: 1, 2.5, n /)
r(50:51) = [r(51), r(50)]
r(53) = sum([(sum(x(:i)), i=1, n)]) + size([m, p, 1])
r(54:55) = lbound(a) + 100 * ubound(a)
r(56:58) = shape(t(2:, :, ::3))
r(59) = size(a(::2, :)) + size(v + 1, 1) + lbound(v(:), 1) + ubound(v(-2:), 1) + rank(t)
do i = 1, 2
  r(59 + i) = size(b, i) + lbound(a, dim=i)
end do
r(62) = sum(pack(b, l) * 2) + size(pack(x, x > 3))
r(63:92) = pack(t, t > 2, [(-i, i=1, 30)])
a = unpack([(1d0 * i, i=1, 60)], l, b)
