! List-directed output from a region.
! stdout: 100% "it's"           3 T
! stdout: row           1           2           3 end
! stdout: 1.50000000 (2.00000000,-1.00000000)
! stdout: squares                    1                    4
program output
  implicit none
  integer :: a(3), i

  a = [1, 2, 3]
  !$acc serial
  print *, '100% ', '"it''s"', a(3), any(a > 2)
  write (*, *) 'row', a, 'end'
  write (6, fmt=*) a(3) / 2.0, cmplx(a(2), -1)
  if (a(1) > 0) print *, 'squares', (int(i, 8)**2, i=1, 2)
  if (a(1) < 0) stop
  !$acc end serial
end program
