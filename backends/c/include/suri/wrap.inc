! The body of suri.f90's suri_wrap, for an `array` of any type.
type(suri_grid), intent(in) :: grid
character(*), intent(in) :: name
integer, intent(in), optional :: ghosts(..), location
type(suri_wall), intent(in), optional :: walls(..)
logical, intent(in), optional :: caller_fills_ghosts, on_device
integer, intent(out), optional :: status
type(array_description), target :: description
type(c_ptr) :: next(3) ! the first element's neighbour along each axis
integer :: last(3), n, axis

n = rank(array)
if (grid%handle /= 0 .and. n /= grid%axes) then
  call refuse('suri_wrap: the array of "'//trim(name)//'" needs one dimension for each axis; pass a section', status)
  return
end if
if (.not. set_sides(description, grid%axes, ghosts, walls)) then
  call refuse('suri_wrap: "'//trim(name)//'" needs ghosts of shape (axes) and walls of shape (2, axes), or scalars', status)
  return
end if
if (size(array) > 0 .and. n == grid%axes) then
  last(:n) = min(shape(array), 2)
  select rank (array)
  rank (1)
    description%data = c_loc(array(1))
    next(1) = c_loc(array(last(1)))
  rank (2)
    description%data = c_loc(array(1, 1))
    next(:2) = [c_loc(array(last(1), 1)), c_loc(array(1, last(2)))]
  rank (3)
    description%data = c_loc(array(1, 1, 1))
    next = [c_loc(array(last(1), 1, 1)), c_loc(array(1, last(2), 1)), c_loc(array(1, 1, last(3)))]
  end select
  description%extents(:n) = shape(array, i8)
  do axis = 1, n
    description%strides(axis) = (transfer(next(axis), 0_i8) - transfer(description%data, 0_i8))/(storage_size(array)/8)
  end do
end if
description%type = element
if (present(location)) description%location = location
if (present(caller_fills_ghosts)) description%caller_fills_ghosts = merge(1, 0, caller_fills_ghosts)
if (present(on_device)) description%on_device = merge(1, 0, on_device)
call report(c_wrap(grid%handle, c_text(name), c_loc(description)), status)
