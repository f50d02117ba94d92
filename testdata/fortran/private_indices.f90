! Listing loop indices as private, as OpenMP habit has it, changes nothing.
program private_indices
  implicit none
  integer :: a(5, 4, 3), expected(5, 4, 3), i, j, k

  expected = reshape([(((i + 10 * j + 100 * k, i=1, 5), j=1, 4), k=1, 3)], shape(a))
  i = -1; j = -2; k = -3

  !$acc parallel loop collapse(3) private(i, j, k)
  do k = 1, 3
    do j = 1, 4
      do i = 1, 5
        a(i, j, k) = i + 10 * j + 100 * k
      end do
    end do
  end do
  if (any(a /= expected)) error stop 1

  !$acc kernels loop collapse(2) private(i, j, k)
  do k = 1, 3
    do j = 1, 4
      do i = 1, 5
        a(i, j, k) = a(i, j, k) + i + 10 * j + 100 * k
      end do
    end do
  end do
  if (any(a /= 2 * expected)) error stop 2

  !$acc parallel private(i, j, k)
  !$acc loop gang private(j, k)
  do k = 1, 3
    !$acc loop worker private(i)
    do j = 1, 4
      !$acc loop vector private(i)
      do i = 1, 5
        a(i, j, k) = a(i, j, k) + i + 10 * j + 100 * k
      end do
    end do
  end do
  !$acc end parallel
  if (any(a /= 3 * expected)) error stop 3

  !$acc parallel loop private(i, j, k)
  do i = 1, 5
    do j = 1, 4
      do k = 1, 3
        a(i, j, k) = a(i, j, k) + i + 10 * j + 100 * k
      end do
    end do
  end do
  if (any(a /= 4 * expected)) error stop 4

  ! An inner loop may list the outer indices too, and still sees their values.
  !$acc parallel loop
  do k = 1, 3
    !$acc loop private(j, k)
    do j = 1, 4
      !$acc loop private(i, j, k)
      do i = 1, 5
        a(i, j, k) = i + 10 * j + 100 * k
      end do
    end do
  end do
  if (any(a /= expected)) error stop 6
  if (i /= -1 .or. j /= -2 .or. k /= -3) error stop 5
end program
