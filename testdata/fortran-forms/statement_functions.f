! flags: -std=legacy
      program formulas
      implicit real*8 (a-h, o-z)
      dimension a(4)
      logical even
      half(x) = x / 2
      ibin(x, i) = half(x) + i + shift
      even(k) = mod(k, 2) .eq. 0
      shift = 0.25d0
      x = -7
c$acc parallel loop
      do i = 1, 4
         a(i) = ibin(dble(i), 10 * i) + x
         if (even(i)) a(i) = half(a(i))
      end do
      if (any(a .ne. [3d0, 7d0, 24d0, 17.5d0])) stop 1
      end
