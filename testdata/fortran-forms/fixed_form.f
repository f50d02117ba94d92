! flags: -std=legacy
! minfo: Generating reduction(+:total)
      PROGRAM FIXED
      INCLUDE 'fixed_form.inc'
      INTEGERK OUNT
      LOGICAL BUILT
      BUILT = .FALSE.
c@acc BUILT =
c@acc& .TRUE.
      IF (.NOT. BUILT) STOP 1
c$accuracy is only a word in a comment &
C$ACC DATA
C$ACC+ COPY(A)
c     a comment between the lines of a directive
*$acc1 COPYOUT(B)
!$acc parallel loop collapse(2)
      DO10J=1,M
      DO 10 I = 1, N
         A(I, J) = I + 1 00 *                                           00000170
     $      J                                                           00000180
10	B(I, J) = 2 * A(I,
	1 J)
      TOTAL = 0
      KOUNT = 0
   !$acc parallel loop reduction(+:total, kount)
      DO 30 J = 1, M
         DO 20 I = 1, N
            IF (I . GT . 2) TOTAL = TOTAL + B(I, J) - A(I, J) ! it's so
            DO 20 K = 1, 2
   20    KOUNT = KOUNT + 1
   30 CONTINUE; LAST = 5
C$ACC END DATA
      IF (TOTAL .NE. 7 * 817 + 38 * 2800) STOP 2
      IF (KOUNT .NE. 560 .OR. LAST .NE. 5) STOP 3
      IF (BUILT .EQ. .FALSE. .OR. BUILT .NE. (KOUNT .EQ. 560)) STOP 4555
      IF (SCALED(B, N * M) .NE. 3 * 2 * 740) STOP 5
      WRITE (*, 40)
   40 FORMAT (9HIT'S DONE)
      END

      DOUBLE PRECISION FUNCTION SCALED(X, N)
      DOUBLE PRECISION X(N)
c$acc kernels copy(x)
      DO I = 1, N
         X(I) = 3 * X(I)
      ENDDO
c$acc end kernels
      SCALED = X(N)
      E N D
