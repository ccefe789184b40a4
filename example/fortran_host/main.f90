! Runs the solver with its own loops or with Suri's, or with both to compare them.
program fortran_host
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_f08
  use solver
  use suri, only: suri_count_transfers, suri_transfers
  implicit none

  interface
    integer(c_int) function puts(text) bind(c)
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function fflush(stream) bind(c)
      import :: c_int, c_ptr
      type(c_ptr), value :: stream
    end function
  end interface

  character(*), parameter :: help(*) = [character(100) :: &
    'Isothermal flow from a Fortran solver, with its own loops or with Suri', &
    '  --size N        Cells per axis (128)', &
    '  --steps N       The number of steps (30)', &
    '  --every N       Print diagnostics every so many steps (10)', &
    '  --loops WHOSE   own or suri (suri)', &
    '  --backend NAME  Where Suri runs', &
    '  --json          Run both, and end with one line of JSON that compares them']
  integer :: cells = 128, steps = 30, every = 10, rank, ranks, provided
  logical :: json = .false., lost_output = .false.
  real(dp) :: urms, mass, seconds
  type(suri_transfers) :: transfers

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call read_options()
  if (.not. decompose(cells)) call refuse('--size: each rank needs at least 3 cells along each axis')
  if (json) then
    call compare()
  else
    call simulate()
    call finish()
  end if
  call leave()

contains

  ! The time leaves out the diagnostics, and the first of several steps, which also allocates.
  subroutine simulate()
    integer :: done, count
    real(dp) :: before
    character(80) :: line
    call start()
    done = 0
    seconds = 0
    do
      if (mod(done, every) == 0 .or. done == steps) then
        call diagnose(urms, mass)
        write (line, '(a, i6, 2(a, f15.12))') merge('suri', 'own ', use_suri), done, '  urms', urms, '  mass', mass
        call say(line)
      end if
      if (done == steps) exit
      count = merge(1, min(every - mod(done, every), steps - done), done == 0)
      call MPI_Barrier(comm)
      before = MPI_Wtime()
      call advance(count)
      call MPI_Barrier(comm)
      if (done > 0 .or. steps == 1) seconds = seconds + (MPI_Wtime() - before)/max(steps - 1, 1)
      done = done + count
    end do
    if (use_suri) call suri_count_transfers(grid, transfers)
  end subroutine

  subroutine compare()
    real(dp), allocatable :: own(:, :, :, :)
    real(dp) :: own_seconds, difference
    character(600) :: line
    use_suri = .false.
    call simulate()
    allocate (own, source=f(1:nx, 1:ny, 1:nz, :))
    own_seconds = seconds
    call finish()
    use_suri = .true.
    call simulate()
    own = abs(own - f(1:nx, 1:ny, 1:nz, :))
    difference = merge(maxval(own), huge(own), all(own <= huge(own))) ! maxval skips a NaN
    call MPI_Allreduce(MPI_IN_PLACE, difference, 1, MPI_DOUBLE_PRECISION, MPI_MAX, comm)
    call finish()
    write (line, '(a, 5(a, i0), *(a))') '{"example": "fortran_host"', ', "ranks": ', ranks, ', "size": ', cells, &
      ', "steps": ', steps, ', "transfers_to_device": ', transfers%to_device, ', "transfers_from_device": ', &
      transfers%from_device, ', "urms": ', number(urms, .true.), ', "own_seconds_per_step": ', &
      number(own_seconds, steps > 0), ', "seconds_per_step": ', number(seconds, steps > 0), ', "speedup": ', &
      number(own_seconds/max(seconds, tiny(seconds)), steps > 0), ', "largest_difference": ', number(difference, .true.), '}'
    call say(line)
  end subroutine

  function number(value, exists) result(text)
    real(dp), intent(in) :: value
    logical, intent(in) :: exists
    character(:), allocatable :: text
    character(32) :: digits
    write (digits, '(es24.16e3)') value
    if (.not. (exists .and. abs(value) <= huge(value))) digits = 'null'
    text = trim(adjustl(digits))
    if (index(text, 'E') > 0) text(index(text, 'E'):index(text, 'E')) = 'e'
  end function

  subroutine read_options()
    character(:), allocatable :: option, value
    integer :: i, line
    use_suri = .true.
    backend = ''
    value = ''
    i = 0
    do while (i < command_argument_count())
      i = i + 1
      option = argument(i)
      if (option == '--help' .or. option == '-h') then
        do line = 1, size(help)
          call say(help(line))
        end do
        call leave()
      else if (option == '--json') then
        json = .true.
        cycle
      end if
      i = i + 1
      value = argument(i)
      select case (option)
      case ('--size')
        cells = whole_number(option, value, 1)
      case ('--steps')
        steps = whole_number(option, value, 0)
      case ('--every')
        every = whole_number(option, value, 1)
      case ('--backend')
        if (value == '') call refuse('--backend: it needs a name')
        backend = value
      case ('--loops')
        if (value /= 'own' .and. value /= 'suri') call refuse('--loops: "'//value//'" is neither own nor suri')
        use_suri = value == 'suri'
      case default
        call refuse('there is no option '//option//'; see --help')
      end select
    end do
  end subroutine

  function argument(i) result(text)
    integer, intent(in) :: i
    character(:), allocatable :: text
    integer :: length
    call get_command_argument(i, length=length)
    allocate (character(length) :: text)
    if (length > 0) call get_command_argument(i, text)
  end function

  integer function whole_number(option, text, least)
    character(*), intent(in) :: option, text
    integer, intent(in) :: least
    whole_number = -1
    if (len(text) > 0 .and. len(text) < 10 .and. verify(text, '0123456789') == 0) read (text, *) whole_number
    if (whole_number < least) call refuse(option//': "'//text//'" is not a whole number from '//achar(48 + least)// &
                                          ' to 999999999')
  end function

  ! It prints through C, since gfortran's print reports no failure.
  subroutine say(text)
    character(*), intent(in) :: text
    if (rank /= 0) return
    if (puts(trim(text)//c_null_char) < 0) lost_output = .true.
    if (fflush(c_null_ptr) /= 0) lost_output = .true.
  end subroutine

  subroutine leave()
    call MPI_Finalize()
    if (.not. lost_output) stop
    write (error_unit, '(a)') 'fortran_host: cannot write the results to standard output; is the disk full, or the pipe closed?'
    stop 1, quiet=.true.
  end subroutine

  subroutine refuse(message)
    character(*), intent(in) :: message
    if (rank == 0) write (error_unit, '(2a)') 'fortran_host: ', message
    call MPI_Finalize()
    stop 2, quiet=.true.
  end subroutine

end program
