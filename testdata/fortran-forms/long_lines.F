! flags: -Mextend -mp
#define LENGTH 100
      program wide
      integer a(100), step
      step = 1
c$    step = 2
c$acc parallel loop                                                      copyout(a(1:LENGTH))
      do i = 1, 100
         a(i) = i                                                        * step
c$   &      + 1
      end do
      if (any(a .ne. [(2 * i + 1, i = 1, 100)])) stop 1
      end
! minfo: Generating copyout(a(1:100))
