      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (N = 17, M = 12)
      COMMON /FIELDS/ U(0:N, 0:M), V(0:N, 0:M)
