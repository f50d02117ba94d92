C     Declarations that the regions need.
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (N = 4 0, M = 7)
      COMMON /GRID/ A(N, M), B(N, M)
