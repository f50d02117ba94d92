! flags: -w
      integer mask, a(2)
      data mask /x'ff'/
      call fill(a, mask)
      call fill(spare, 1)
      if (a(1) .ne. 255) stop 1
      end

      subroutine fill(a, k)
      integer a(1)
c$acc serial copyout(a)
      a(1) = k
c$acc end serial
      end
