! No word is reserved, even where blanks mean nothing.
      program keywords
      integer if, do(3), end, then, else, call(2), where(2), stop
      integer exit, data(2), real, function, do10i
      if = 1
      end = 2
c$acc parallel loop
      do 10 exit = 1, 3
         then = exit + if
         if (then .gt. end) then = 0
         do(exit) = then
   10 continue
c$acc kernels
      else = 3
      call(1) = 4
      if (if .gt. 0) where(2) = 5
      stop = 6
      data(1) = 7
      real = 8
      function = 9
      do 10 i = 10
c$acc end kernels
      if (any(do .ne. [2, 0, 0]) .or. do10i .ne. 10) stop 1
      if (else + call(1) + where(2) + stop .ne. 18) stop 2
      if (data(1) + real + function .ne. 24) stop 3
      end
