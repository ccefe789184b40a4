! This module wraps suri.h with Fortran's strings, arrays and optional arguments. Indices count from 1.
!
! Each routine takes an optional `status`, which is 0 on success. On failure it is 1, and suri_message() gives the
! cause. Without `status`, a failure prints the cause and stops the program.
module suri
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  use suri_detail
  implicit none
  private

  public :: suri_message, suri_create_grid, suri_release, suri_wrap, suri_set_scalar, suri_get_scalar
  public :: suri_set_clock, suri_get_clock, suri_run, suri_explain, suri_reduce, suri_fill_ghosts, suri_fetch
  public :: suri_mark_changed, suri_count_transfers, suri_open, suri_close, suri_with_snapshot, suri_wait
  public :: suri_wall, suri_task

  integer, parameter, public :: suri_cell = 0, suri_face_x = 1, suri_face_y = 2, suri_face_z = 4
  integer, parameter, public :: suri_no_wall = 0, suri_dirichlet = 1, suri_neumann = 2, suri_even = 3, suri_outside = 4
  integer, parameter, public :: suri_sum = 0, suri_min = 1, suri_max = 2
  integer, parameter, public :: suri_read = 1, suri_write = 2
  integer, parameter :: double_type = 0, float_type = 1, int32_type = 2

  type, public :: suri_grid
    private
    integer(i8) :: handle = 0
    integer :: axes = 0
  end type

  type, bind(c), public :: suri_view
    type(c_ptr) :: data
    integer(i8) :: extents(3), strides(3)
    type(c_ptr) :: queue
  end type

  type, bind(c), public :: suri_transfers
    integer(i8) :: to_device, from_device, bytes_to_device, bytes_from_device
  end type

  abstract interface
    subroutine suri_task(values, step, time, context) bind(c)
      import
      type(c_ptr), intent(in) :: values(*)
      integer(c_int64_t), value :: step
      real(c_double), value :: time
      type(c_ptr), value :: context
    end subroutine
  end interface

  ! The array, or the section, holds this rank's points and their ghosts. It needs the `target` attribute, and must stay
  ! where it is until the grid is released. `ghosts` is one number or one for each axis; `walls` is one wall, or an
  ! array (low and high, axis).
  interface suri_wrap
    module procedure wrap_double, wrap_float, wrap_int32
  end interface

  ! This holds the message of a failure that the module has found itself, without calling C.
  character(:), allocatable :: own_message

contains

  function suri_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    if (allocated(own_message)) then
      message = own_message
    else
      call c_f_pointer(c_message(), letters, [c_strlen(c_message())])
      message = transfer(letters, repeat(' ', size(letters)))
    end if
  end function

  ! This rank has `count` cells from `first` on, by default all. `comm` is an integer handle, such as comm%mpi_val.
  subroutine suri_create_grid(grid, cells, length, origin, periodic, first, count, comm, backend, status)
    type(suri_grid), intent(out) :: grid
    integer, intent(in) :: cells(:)
    real(c_double), intent(in) :: length(:)
    real(c_double), intent(in), optional :: origin(:)
    logical, intent(in), optional :: periodic(:)
    integer, intent(in), optional :: first(:), count(:), comm
    character(*), intent(in), optional :: backend
    integer, intent(out), optional :: status
    type(grid_options) :: options
    integer(c_int), target :: handle
    character(:, c_char), allocatable, target :: name
    integer :: n
    n = size(cells)
    if (n > 3 .or. any([size_or(n, length), size_or(n, origin), size_or(n, periodic), size_or(n, first), &
                        size_or(n, count)] /= n)) then
      call refuse('suri_create_grid: each array needs one entry for each axis, and there are at most 3', status)
      return
    end if
    grid%axes = n
    options%axes = n
    options%cells(:n) = cells
    options%length(:n) = length
    options%count(:n) = cells
    if (present(origin)) options%origin(:n) = origin
    if (present(periodic)) options%periodic(:n) = merge(1, 0, periodic)
    if (present(first)) options%first(:n) = first - 1_i8
    if (present(count)) options%count(:n) = count
    if (present(comm)) then
      handle = comm
      options%communicator = c_loc(handle)
    end if
    name = c_text(backend)
    options%backend = c_loc(name)
    call report(c_create_grid(options, grid%handle), status)
  end subroutine

  subroutine suri_release(grid, status)
    type(suri_grid), intent(in) :: grid
    integer, intent(out), optional :: status
    call report(c_release(grid%handle), status)
  end subroutine

  subroutine wrap_double(grid, name, array, ghosts, walls, location, caller_fills_ghosts, on_device, status)
    implicit real(c_double) (v)
    real(c_double), pointer, intent(in) :: array(..)
    integer, parameter :: element = double_type
    include 'wrap.inc'
  end subroutine

  subroutine wrap_float(grid, name, array, ghosts, walls, location, caller_fills_ghosts, on_device, status)
    implicit real(c_float) (v)
    real(c_float), pointer, intent(in) :: array(..)
    integer, parameter :: element = float_type
    include 'wrap.inc'
  end subroutine

  subroutine wrap_int32(grid, name, array, ghosts, walls, location, caller_fills_ghosts, on_device, status)
    implicit integer(c_int32_t) (v)
    integer(c_int32_t), pointer, intent(in) :: array(..)
    integer, parameter :: element = int32_type
    include 'wrap.inc'
  end subroutine

  ! Sets the ghosts and the walls, and returns whether both have a shape that suits the grid.
  logical function set_sides(description, axes, ghosts, walls) result(suits)
    type(array_description), intent(inout) :: description
    integer, intent(in) :: axes
    integer, intent(in), optional :: ghosts(..)
    type(suri_wall), intent(in), optional :: walls(..)
    suits = .true.
    if (present(ghosts)) then
      select rank (ghosts)
      rank (0)
        description%ghosts = ghosts
      rank (1)
        suits = size(ghosts) == axes
        if (suits) description%ghosts(:axes) = ghosts
      rank default
        suits = .false.
      end select
    end if
    if (present(walls)) then
      select rank (walls)
      rank (0)
        description%walls = walls
      rank (2)
        suits = suits .and. all(shape(walls) == [2, axes])
        if (suits) description%walls(:, :axes) = walls
      rank default
        suits = .false.
      end select
    end if
  end function

  subroutine suri_set_scalar(grid, name, value, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: status
    call report(c_set_scalar(grid%handle, c_text(name), value), status)
  end subroutine

  subroutine suri_get_scalar(grid, name, value, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    real(c_double), target, intent(out) :: value
    integer, intent(out), optional :: status
    call report(c_get_scalar(grid%handle, c_text(name), c_loc(value)), status)
  end subroutine

  subroutine suri_set_clock(grid, time, step, status)
    type(suri_grid), intent(in) :: grid
    real(c_double), intent(in) :: time
    integer, intent(in) :: step
    integer, intent(out), optional :: status
    call report(c_set_clock(grid%handle, time, int(step, i8)), status)
  end subroutine

  subroutine suri_get_clock(grid, time, step, status)
    type(suri_grid), intent(in) :: grid
    real(c_double), intent(out) :: time
    integer(c_int64_t), intent(out) :: step
    integer, intent(out), optional :: status
    call report(c_get_clock(grid%handle, time, step), status)
  end subroutine

  subroutine suri_run(grid, name, count, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(in), optional :: count
    integer, intent(out), optional :: status
    integer(i8) :: steps
    steps = 1
    if (present(count)) steps = count
    call report(c_run(grid%handle, c_text(name), steps), status)
  end subroutine

  subroutine suri_explain(grid, name, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    flush (output_unit)
    call report(c_explain(grid%handle, c_text(name)), status)
  end subroutine

  subroutine suri_reduce(grid, name, reduction, result, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(in) :: reduction
    real(c_double), target, intent(out) :: result
    integer, intent(out), optional :: status
    call report(c_reduce(grid%handle, c_text(name), reduction, c_loc(result)), status)
  end subroutine

  subroutine suri_fill_ghosts(grid, name, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: status
    call report(c_fill_ghosts(grid%handle, c_text(name)), status)
  end subroutine

  ! With no name, this fetches all fields. A box is given in the indices of the whole grid.
  subroutine suri_fetch(grid, name, first, count, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in), optional :: name
    integer, intent(in), optional :: first(:), count(:)
    integer, intent(out), optional :: status
    call with_box(c_fetch, 'suri_fetch', grid, name, first, count, status)
  end subroutine

  subroutine suri_mark_changed(grid, name, first, count, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in), optional :: name
    integer, intent(in), optional :: first(:), count(:)
    integer, intent(out), optional :: status
    call with_box(c_mark_changed, 'suri_mark_changed', grid, name, first, count, status)
  end subroutine

  subroutine suri_count_transfers(grid, transfers, name, status)
    type(suri_grid), intent(in) :: grid
    type(suri_transfers), target, intent(out) :: transfers
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: status
    call report(c_count_transfers(grid%handle, c_text(name), c_loc(transfers)), status)
  end subroutine

  subroutine suri_open(grid, name, mode, view, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(in) :: mode
    type(suri_view), target, intent(out) :: view
    integer, intent(out), optional :: status
    call report(c_open(grid%handle, c_text(name), mode, c_loc(view)), status)
  end subroutine

  subroutine suri_close(grid, name, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call report(c_close(grid%handle, c_text(name)), status)
  end subroutine

  subroutine suri_with_snapshot(grid, names, task, context, status)
    type(suri_grid), intent(in) :: grid
    character(*), intent(in) :: names(:)
    procedure(suri_task) :: task
    type(c_ptr), intent(in), optional :: context
    integer, intent(out), optional :: status
    character(len(names) + 1, c_char), target :: texts(size(names))
    type(c_ptr) :: addresses(size(names)), passed
    integer :: i
    do i = 1, size(names)
      texts(i) = c_text(names(i))
      addresses(i) = c_loc(texts(i))
    end do
    passed = c_null_ptr
    if (present(context)) passed = context
    call report(c_with_snapshot(grid%handle, addresses, size(names), c_funloc(task), passed), status)
  end subroutine

  subroutine suri_wait(grid, status)
    type(suri_grid), intent(in) :: grid
    integer, intent(out), optional :: status
    call report(c_wait(grid%handle), status)
  end subroutine

  subroutine with_box(work, routine, grid, name, first, count, status)
    procedure(c_fetch) :: work
    character(*), intent(in) :: routine
    type(suri_grid), intent(in) :: grid
    character(*), intent(in), optional :: name
    integer, intent(in), optional :: first(:), count(:)
    integer, intent(out), optional :: status
    integer(i8), target :: box(3, 2)
    if (.not. (present(first) .or. present(count))) then
      call report(work(grid%handle, c_text(name), c_null_ptr, c_null_ptr), status)
    else if (any([size_or(-1, first), size_or(-1, count)] /= grid%axes)) then
      call refuse(routine//': a box needs both first and count, with one entry for each axis', status)
    else
      box(:grid%axes, 1) = first - 1_i8
      box(:grid%axes, 2) = count
      call report(work(grid%handle, c_text(name), c_loc(box(1, 1)), c_loc(box(1, 2))), status)
    end if
  end subroutine

  integer function size_or(default, array)
    integer, intent(in) :: default
    type(*), intent(in), optional :: array(:)
    size_or = default
    if (present(array)) size_or = size(array)
  end function

  function c_text(text)
    character(*), intent(in), optional :: text
    character(:, c_char), allocatable :: c_text
    c_text = c_null_char
    if (present(text)) c_text = trim(text)//c_null_char
  end function

  subroutine report(code, status)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    if (code /= 0 .and. allocated(own_message)) deallocate (own_message)
    call pass_on(code, status)
  end subroutine

  subroutine refuse(message, status)
    character(*), intent(in) :: message
    integer, intent(out), optional :: status
    own_message = message
    call pass_on(1, status)
  end subroutine

  subroutine pass_on(code, status)
    integer, intent(in) :: code
    integer, intent(out), optional :: status
    if (present(status)) then
      status = code
    else if (code /= 0) then
      write (error_unit, '(a)') suri_message()
      stop 1, quiet=.true.
    end if
  end subroutine

end module
