! Spans in fixed form, and never among the statements of a `where`.
! env: NV_ACC_NOTIFY=4
! no-stderr: function=step line=
      INTEGER A(4), B(4), NEXT
      EXTERNAL STEP
      A = 0; B = 1
C$ACC DATA COPY(A)
      DO 10 K = 1, 3
        CALL STEP(A, ! The count follows.
     &    4)
   10 CONTINUE
      IF (K .EQ. 4) K = NEXT(A); FLUSH (6)
      WHERE (B .GT. 0)
        B = NEXT(A)
        B = B + NEXT(A)
      END WHERE
C$ACC END DATA
      IF (A(4) .NE. 3 .OR. A(1) .LT. 6 .OR. B(1) .NE. 2) STOP 1
      END

      SUBROUTINE STEP(A, N)
      INTEGER A(N)
C$ACC KERNELS PRESENT(A)
      A = A + 1
C$ACC END KERNELS
      END

      FUNCTION NEXT(A)
      INTEGER A(4)
C$ACC SERIAL PRESENT(A)
      A(1) = A(1) + 1
C$ACC END SERIAL
      NEXT = 1
      END
