! Times the solver of example/fortran_host on 128^3 points. It prints the seconds, and then a result.
program flow
  use mpi_f08
  use solver
  implicit none
  real(dp) :: urms, mass, before, seconds
  call MPI_Init()
  if (.not. decompose(128)) error stop 'there are too many ranks'
  call start()
  before = MPI_Wtime()
  call advance(10)
  seconds = MPI_Wtime() - before
  call diagnose(urms, mass)
  if (me == 0) print *, seconds, urms
  call MPI_Finalize()
end program
