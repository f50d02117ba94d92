! The locality of do concurrent.
! minfo: reduction(+:total)
program locality
  implicit none
  integer, parameter :: n = 200
  integer :: a(n, 3), work(3), i, j, t, start, total, most

  t = -1; start = 10; total = 5; most = 0; work = 0
  !$acc kernels copy(t, start, work)
  do concurrent (i=1:n) local(t, work) local_init(start) &
      reduce(+:total) reduce(max:most) shared(a)
    t = 2 * i
    start = start + t
    work = [t, start, 1]
    a(i, :) = work(3:1:-1)
    total = total + t
    most = max(most, start)
  end do
  !$acc end kernels
  if (t /= -1 .or. start /= 10 .or. any(work /= 0)) error stop 1
  if (total /= 5 + n * (n + 1) .or. most /= 10 + 2 * n) error stop 2
  if (any(a(:, 2) /= [(10 + 2 * i, i=1, n)])) error stop 3

  total = 0
  !$acc parallel loop
  do concurrent (j=1:3, i=n:1:-2) local(t) reduce(+:total)
    t = a(i, j)
    total = total + t
  end do
  if (total /= sum(a(2::2, :))) error stop 4
end program
