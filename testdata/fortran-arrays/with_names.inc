a = p + 1
p(2:) = a(:n - 1)
g%u(2:) = g%u(:n - 1) + g%w(2:)
g%w = twice(g%w(n:1:-1))
b = b - spread_of(b)
points%x = points(n:1:-1)%x + points%v(3)
points(2:) = points(:n - 1)
where (points%x > 100) points%v(1) = sum(points%x)
forall (i=1:n) points(i)%v = cshift(points(i)%v, 1) + spread_of(points(n + 1 - i)%v)
b(1) = lbound(g%u, 1) + size(points%x) + ubound(points(2)%v, 1) + dot_product(points(1)%v, g%u(:3))
do i = 1, n, 10
  call smooth(b(i:i + 9), 10)
  call smooth(g%u(i), 1 + mod(i, 7))
  block
    real :: scratch(i)
    scratch = c(:i)
    a(i) = sum(scratch)
  end block
end do
