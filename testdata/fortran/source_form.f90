! Case, continuations, several statements on a line, and host code of every sort.
! stdout: it's "!$acc wait"; &
PROGRAM Source_Form
  USE OpenACC
  INTEGER, PARAMETER :: N = 8
  REAL*8 Long_Name(N), other(n)
  CHARACTER(LEN=40) :: text
  COMMON // blank
  twice(x) = 2 * x

  text = 'it''s "!$acc wait"; &
         &&'
  WRITE (*, 100) text
100 FORMAT(A)
  other = twice(1.5)

  !$ACC PARALLEL LOOP &   ! a comment
  ! and another
  !$acc& COPYOUT(long_name) &
  !$Acc   copy&
  !$acc&in(OTHER) ASYNC(acc_async_sync)
  DO i = 1, N; LONG_&
    &name(I) = other(i) * & ! why not
    i
  ENDDO; blank = 1
  IF (ANY(long_name /= [(3 * i, i=1, n)]) .OR. blank /= 1) ERROR STOP 1

  !$acc data
  !$acc parallel loop
  do i = 1, n
    other(i) = i
  end do
  !$acc end parallel
  !$acc enddata
  if (sum(other) /= 36) error stop 2

  !$acc kernels if(n)
  !$acc loop independent
  do i = 1, n
    other(i) = -i
  end do
  !$acc end loop
  !$acc end kernels
  if (sum(other) /= -36) error stop 3
END
