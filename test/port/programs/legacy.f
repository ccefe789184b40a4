C     Fixed form, with labels, a common block and a statement function.
      SUBROUTINE LEGACY
      USE CHECKS, ONLY: RANDOM, SHOW
      INCLUDE 'legacy.inc'
      AVG(A, B) = 0.5D0*(A + B)                                         LEG00050
      DO 10 J = 0, M
      DO 10 I = 0, N
      V(I, J) = 0
   10 U(I, J) = RANDOM()
      ISTEP = 0
   20 DO 30 J = 1, M - 1 ! expect: stage
      DO 30 I = 1, N - 1
        IF (U(I, J) .LT. -0.9) GO TO 30
        V(I, J) = AVG(U(I - 1, J), U(I + 1, J))
C     A comment may stand within a statement.
     &          + DMAX1(U(I, J + 1), 0.1D0)/FLOAT(N)
   30 CONTINUE
      CALL BACK(U, V, N + 1, M + 1)
      ISTEP = ISTEP + 1
      IF (ISTEP .EQ. 2) GO TO 40
      IF (ISTEP - 4) 20, 40, 50
   40 U(ISTEP, 3) = U(ISTEP, 3) + RANDOM()
      GO TO 20
   50 CALL SHORT(U, V, N + 1, M + 1)
      CALL SHOW('legacy', (/U, V/))
      END

      SUBROUTINE BACK(A, B, LD, M)
      DOUBLE PRECISION A(LD, *), B(LD, *)
      DO 10 K = 1, 2
	DO 10 J = 2, M ! expect: stage
	DO 10 I = 1, LD
   10 A(I, J) = A(I, J)/2 + B(I, J - 1)
      END

C     Old codes declare a dummy too small or too large, and run past the
C     end of a column.
      SUBROUTINE SHORT(A, B, LD, M)
      DOUBLE PRECISION A(LD, 1), B(LD, 100000)
      DO 10 J = 1, M ! expect: stage
      DO 10 I = 1, LD
   10 A(I, J) = A(I, J) + 2*B(I, J)
      IF (LD .GT. 1) PRINT *, A(3, M), 'a string that goes
     &on'
      DO 20 I = 1, LD*M
   20 B(I, 1) = A(I, 1)
      B(2:LD, 1:M) = B(2:LD, 1:M)/3
      END
