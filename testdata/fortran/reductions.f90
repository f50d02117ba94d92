! Reductions, private variables and atomics.
program reductions
  implicit none
  integer, parameter :: n = 1000
  integer :: i, j, width, total, bits, next, slot, bins(0:3), order(n), seen
  real(8) :: most, values(n)
  real(8), allocatable :: work(:)
  complex :: turns
  logical :: every, some

  values = [(mod(37 * i, 101), i=1, n)]
  total = 5; bits = 0; most = -1; turns = 0; every = .true.; some = .false.
  !$acc parallel loop reduction(+:total, turns) reduction(max:most) reduction(ior:bits) &
  !$acc reduction(.and.:every) reduction(.or.:some)
  do i = 1, n
    total = total + i
    turns = turns + cmplx(1, -2)
    most = max(most, values(i))
    bits = ior(bits, i)
    every = every .and. i /= 500
    some = some .or. i == n
  end do
  if (total /= 500505 .or. turns /= (1000, -2000) .or. most /= 100 .or. bits /= 1023) error stop 1
  if (every .or. .not. some) error stop 2

  ! minfo: Generating implicit reduction(min:most)
  !$acc kernels
  do i = 1, n
    most = min(most, values(i) - 3)
  end do
  !$acc end kernels
  if (most /= -3) error stop 3

  width = 5
  allocate (work(-2:width))
  !$acc parallel loop gang private(work)
  do i = 1, n
    !$acc loop vector
    do j = -2, width
      work(j) = i * j
    end do
    values(i) = work(-2) + work(width)
  end do
  if (any(values /= [(3 * i, i=1, n)])) error stop 4

  bins = 0; next = 0; order = 0
  !$acc parallel loop copy(next, bins, order, most) private(slot)
  do i = 1, n
    !$acc atomic
    bins(mod(i, 4)) = bins(mod(i, 4)) + 2
    !$acc atomic update
    most = max(most, dble(i))
    !$acc end atomic
    !$acc atomic capture
    next = next + 1
    slot = next
    !$acc end atomic
    order(slot) = order(slot) + 1
  end do
  if (any(bins /= 500) .or. most /= n .or. any(order /= 1)) error stop 5

  !$acc serial copy(next) copyout(slot, seen)
  !$acc atomic capture
  slot = next
  next = 7
  !$acc end atomic
  !$acc atomic read
  seen = next
  !$acc atomic write
  next = seen + slot
  !$acc end serial
  if (slot /= n .or. seen /= 7 .or. next /= n + 7) error stop 6
end program
