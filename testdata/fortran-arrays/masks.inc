where (v /= 0) x = x / v
where (x > 1) x = cshift(x, 1)
where (x(2:) > x(:n - 1)) x(:n - 1) = -1
where (a > 2)
  a = -a
  b = a + sum(a)
elsewhere (a < -3)
  where (l)
    l = .false.
    a = 100
  else where
    a = 200
  end where
  where (b > 0) b = 0
elsewhere
  b = b(n:1:-1, :)
end where
if (n > 6) where (p > 3) m(p + 2) = 0
forall (i=1:5, j=1:5, i /= j) c(i, j) = c(j, i) + i
forall (i=n:2:step) x(i) = x(i - 1) + sum(x(:i))
forall (i=1:n, v(i - 4) > 0)
  v(i - 4) = -v(i - 4)
  b(i, :) = b(n + 1 - i, 5:1:-1) + v(i - 4)
  where (a(i - 3, :) > 0) a(i - 3, :) = i
end forall
forall (i=1:5)
  forall (j=1:i) r(5 * i + j) = c(i, j)
  c(i, :i) = c(i, i:1:-1)
  where (c(i, :) > 4)
    c(i, :) = 1
  elsewhere
    c(i, :) = c(6 - i, :)
  end where
end forall
forall (i=1:5)
  forall (j=1:i) c(i, j) = c(6 - j, i) + 1
end forall
do k = 1, 2
  forall (i=k:n) x(i) = x(n + 1 - i) + k
end do
forall (k=1:n) p(p(k)) = k
do concurrent (i=1:n, j=4:0:step, a(i - 3, j) /= 0)
  if (i == j) cycle
  a(i - 3, j) = b(i, j + 1) / a(i - 3, j)
end do
