! Each row's tickets are drawn in order, and its sum is rounded as on the host. Counting has no order.
! minfo: 14, Loop not parallelized: it has no directive, so its atomics stay in order
! minfo: 23, Loop not parallelized
! minfo: 30, Loop is parallelizable
program rows
  integer :: next(300), ticket(300, 40), seen(300)
  real :: total(300)
  next = 0
  total = 1e8
  seen = 0

  !$acc parallel loop
  do i = 1, 300
    do j = 1, 40
      !$acc atomic capture
      next(i) = next(i) + 1
      ticket(i, j) = next(i)
      !$acc end atomic
    end do
  end do
  !$acc parallel loop
  do i = 1, 300
    do j = 1, 40
      !$acc atomic
      total(i) = total(i) + merge(-1e8, 1.0, j == 20)
    end do
  end do
  !$acc parallel loop
  do i = 1, 300
    do j = 1, 40
      !$acc atomic
      seen(i) = seen(i) + 1
    end do
  end do
  if (any(ticket /= spread([(j, j = 1, 40)], 1, 300))) stop 1
  if (any(total /= 20) .or. any(seen /= 40)) stop 2
end program
