! The argument is the number of steps in the time loops.
program cases
  use corners
  use memory
  use nests
  use pencils
  implicit none
  character(8) :: text
  integer :: steps
  call get_command_argument(1, text)
  read (text, *) steps
#ifdef HAS_DEFINITION
  call run_nests()
#else
  this does not parse
#endif
  call run_pencils(steps)
  call run_memory()
  call run_resident(steps)
  call run_corners()
  call legacy()
end program
