! Runs the solver of example/fortran_host, and then an exchange that overlaps with a nest.
program ranks
  use checks, only: noise, show, show_sum
  use mpi_f08
  use solver
  implicit none
  character(8) :: text
  real(dp) :: urms, mass
  integer :: steps
  call get_command_argument(1, text)
  read (text, *) steps
  call MPI_Init()
  if (.not. decompose(14)) error stop 'there are too many ranks'
  call start()
  call advance(steps)
  call diagnose(urms, mass)
  if (me == 0) then
    call show('flow', [f(1:nx, 1:ny, 1:nz, :)])
    call show_sum('urms', urms)
  end if
  call finish()
  call overlap()
  call MPI_Finalize()

contains

  subroutine overlap()
    integer, parameter :: n = 20
    real(dp), asynchronous :: u(n, 0:n), v(n, n)
    type(MPI_Request) :: requests(2)
    integer :: step, count
    call MPI_Comm_size(comm, count)
    u = reshape(noise(size(u)), shape(u)) + me
    do step = 1, steps
      call MPI_Irecv(u(1, 0), n, MPI_DOUBLE_PRECISION, modulo(me - 1, count), 0, comm, requests(1))
      call MPI_Isend(u(:, n), n, MPI_DOUBLE_PRECISION, modulo(me + 1, count), 0, comm, requests(2))
      v(:, 2:) = u(:, 2:) - u(:, 1:n - 1) ! expect: stage
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      v(:, 1) = u(:, 1) - u(:, 0) ! expect: stage
      u(:, 1:) = u(:, 1:) - 0.3_dp*v ! expect: stage
    end do
    if (me == 0) call show('overlap', [u])
  end subroutine

end program
