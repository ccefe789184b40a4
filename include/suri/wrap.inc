! This is the body of suri.f90's suri_wrap, for an `array` of any type. Names that begin with v have that type too.
type(suri_grid), intent(in) :: grid
character(*), intent(in) :: name
integer, intent(in), optional :: ghosts(..), location
type(suri_wall), intent(in), optional :: walls(..)
logical, intent(in), optional :: caller_fills_ghosts, on_device
integer, intent(out), optional :: status
type(array_description), target :: description
type(c_ptr) :: next(3) ! These are the first element's neighbours along each axis.
type(c_ptr) :: again ! This is its diagonal neighbour, found through an argument of fixed rank.
integer :: a(3), b(3), n, axis
logical :: exists

n = rank(array)
if (grid%handle /= 0 .and. n /= grid%axes) then
  call refuse('suri_wrap: the array of "'//trim(name)//'" needs one dimension for each axis; pass a section', status)
  return
end if
if (.not. set_sides(description, grid%axes, ghosts, walls)) then
  call refuse('suri_wrap: "'//trim(name)//'" needs ghosts of shape (axes) and walls of shape (2, axes), or scalars', status)
  return
end if
exists = associated(array)
if (exists) exists = size(array) > 0
if (exists .and. n == grid%axes) then
  again = c_null_ptr
  a(:n) = lbound(array)
  b(:n) = min(a(:n) + 1, ubound(array))
  select rank (array)
  rank (1)
    description%data = c_loc(array(a(1)))
    next(1) = c_loc(array(b(1)))
    again = in_line(array)
  rank (2)
    description%data = c_loc(array(a(1), a(2)))
    next(:2) = [c_loc(array(b(1), a(2))), c_loc(array(a(1), b(2)))]
    again = in_plane(array)
  rank (3)
    description%data = c_loc(array(a(1), a(2), a(3)))
    next = [c_loc(array(b(1), a(2), a(3))), c_loc(array(a(1), b(2), a(3))), c_loc(array(a(1), a(2), b(3)))]
    again = in_cube(array)
  end select
  description%extents(:n) = shape(array, i8)
  do axis = 1, n
    description%strides(axis) = (transfer(next(axis), 0_i8) - transfer(description%data, 0_i8))/(storage_size(array)/8)
  end do
  ! gfortran passes a component of a derived type with the address of the whole. In `select rank` it also leaves the
  ! other components out of the strides, but not in an argument of fixed rank. So the two disagree for a component.
  if (transfer(again, 0_i8) - transfer(description%data, 0_i8) /= sum(description%strides)*storage_size(array)/8) then
    call refuse('suri_wrap: this compiler cannot pass "'//trim(name)//'", a component of a derived type '// &
                'or a part of a complex array; use an array of numbers', status)
    return
  end if
end if
description%type = element
if (present(location)) description%location = location
if (present(caller_fills_ghosts)) description%caller_fills_ghosts = merge(1, 0, caller_fills_ghosts)
if (present(on_device)) description%on_device = merge(1, 0, on_device)
call report(c_wrap(grid%handle, c_text(name), c_loc(description)), status)

contains

type(c_ptr) function in_line(values)
  pointer :: values(:)
  intent(in) :: values
  in_line = c_loc(values(b(1)))
end function

type(c_ptr) function in_plane(values)
  pointer :: values(:, :)
  intent(in) :: values
  in_plane = c_loc(values(b(1), b(2)))
end function

type(c_ptr) function in_cube(values)
  pointer :: values(:, :, :)
  intent(in) :: values
  in_cube = c_loc(values(b(1), b(2), b(3)))
end function
