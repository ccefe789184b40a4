! What the Fortran module adds to the C interface: sections, indices from 1, optional arguments and the status.
module host_tasks
  use, intrinsic :: iso_c_binding
  implicit none
contains
  subroutine keep_sums(values, step, time, context) bind(c)
    type(c_ptr), intent(in) :: values(*)
    integer(c_int64_t), value :: step
    real(c_double), value :: time
    type(c_ptr), value :: context
    real(c_double), pointer :: T(:), sums(:)
    real(c_float), pointer :: other(:)
    call c_f_pointer(values(1), other, [10*4])
    call c_f_pointer(values(2), T, [9*4])
    call c_f_pointer(context, sums, [4])
    sums = [real(sum(other), c_double), sum(T), real(step, c_double), time]
  end subroutine
end module

program host
  use, intrinsic :: iso_c_binding
  use host_tasks
  use suri
  implicit none
  integer, parameter :: dp = c_double

  call try('serial')
  call try('fibers')
  call try_components()
  call try_other_components()

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(4a)', what, ' has failed; the last message is "', suri_message(), '"'
    stop 1
  end subroutine

  subroutine refused(status, phrase)
    integer, intent(in) :: status
    character(*), intent(in) :: phrase
    call check(status == 1, phrase)
    call check(index(suri_message(), phrase) > 0, phrase)
  end subroutine

  ! Periodic along x; along y, a mirror below and 3 beyond the wall above.
  subroutine step(T)
    real(dp), intent(inout) :: T(0:10, -1:6)
    T([0, 10], :) = T([9, 1], :)
    T(:, 0) = T(:, 1)
    T(:, 5) = 3
    T(1:9, 1:4) = T(1:9, 1:4)/2 + (T(0:8, 1:4) + T(2:10, 1:4) + T(1:9, 0:3) + T(1:9, 2:5))/8
  end subroutine

  subroutine try_components()
    type :: cell
      real(dp) :: others(2), T
    end type
    type(cell), allocatable, target :: cells(:, :)
    real(dp), pointer :: T(:, :)
    type(suri_grid) :: grid
    integer :: status, way
    allocate (cells(-2:6, 4), source=cell([50, 50], 1))
    do way = 1, 2
      call suri_create_grid(grid, [9, 4], [9.0_dp, 4.0_dp], backend='serial')
      T => cells%T
      if (way == 1) call suri_wrap(grid, 'T', cells%T, status=status)
      if (way == 2) call suri_wrap(grid, 'T', T, status=status)
      cells(6, 4)%T = 1 + way
      call right_or_refused(grid, status, 36 + way)
    end do
    nullify (T)
    call suri_create_grid(grid, [9, 4], [9.0_dp, 4.0_dp], backend='serial')
    call suri_wrap(grid, 'U', T, status=status)
    call refused(status, 'null pointer')
    call suri_release(grid)
  end subroutine

  ! The field "T" was refused as a component, or else it has the given sum. This releases the grid.
  subroutine right_or_refused(grid, status, total)
    type(suri_grid), intent(inout) :: grid
    integer, intent(in) :: status, total
    real(dp) :: found
    if (status == 0) then
      call suri_reduce(grid, 'T', suri_sum, found)
      call check(found == total, 'wrapping a component')
    else
      call refused(status, 'a component of a derived type')
    end if
    call suri_release(grid)
  end subroutine

  subroutine try_other_components()
    type :: cell
      real(c_float) :: first, pair(2)
    end type
    type(cell), target :: line(9), cube(6, 1, 3)
    complex(dp), target :: waves(1, 4)
    type(suri_grid) :: grid
    integer :: status
    line = cell(1, [20, 300])
    cube = cell(1, [20, 300])
    waves = (1, 20)
    call suri_create_grid(grid, [9], [1.0_dp], backend='serial')
    call suri_wrap(grid, 'T', line%first, status=status)
    call right_or_refused(grid, status, 9)
    call suri_create_grid(grid, [3, 1, 2], [1.0_dp, 1.0_dp, 1.0_dp], backend='serial')
    call suri_wrap(grid, 'T', cube(::2, :, 2:)%pair(2), status=status)
    call right_or_refused(grid, status, 6*300)
    call suri_create_grid(grid, [1, 4], [1.0_dp, 1.0_dp], backend='serial')
    call suri_wrap(grid, 'T', waves%im, status=status)
    call right_or_refused(grid, status, 4*20)
  end subroutine

  subroutine try(backend)
    character(*), intent(in) :: backend
    real(dp), target :: f(2, 0:10, -1:6), sums(4) ! two variables, which interleave
    real(c_float), target :: flux(10, 4)
    integer(c_int32_t), target :: mask(9, 4)
    real(dp) :: expected(0:10, -1:6), found
    integer(c_int64_t) :: steps
    type(suri_grid) :: grid, walled
    type(suri_wall) :: walls(2, 2)
    type(suri_transfers) :: transfers
    type(suri_view) :: view
    integer :: i, status

    f = reshape([(mod(i*i, 11), i=1, size(f))], shape(f))
    flux = 0.5
    mask = 1
    expected = f(2, :, :)
    walls(:, 2) = [suri_wall(suri_even), suri_wall(suri_outside, 3)]
    call suri_create_grid(grid, [9, 4], [9.0_dp, 4.0_dp], periodic=[.true., .false.], backend=backend)
    call suri_wrap(grid, 'T   ', f(2, :, :), ghosts=[1, 2], walls=walls)
    call suri_wrap(grid, 'U', f(1, :, :), ghosts=[1, 2])
    call suri_wrap(grid, 'mask', mask)
    call suri_set_scalar(grid, 'dt', 0.125_dp)
    call suri_set_clock(grid, 1.0_dp, 10)
    call suri_run(grid, 'diffuse', 2)
    call suri_run(grid, 'diffuse')
    do i = 1, 3
      call step(expected)
    end do
    call suri_fetch(grid, 'T', first=[2, 4], count=[3, 1])
    call check(all(f(2, 2:4, 4) == expected(2:4, 4)), 'fetching a box')
    call suri_count_transfers(grid, transfers, 'T')
    call check(backend /= 'fibers' .or. transfers%bytes_from_device == 3*8, 'fetching no more')
    call suri_fill_ghosts(grid, 'T')
    call suri_fetch(grid)
    call check(all(f(2, 1:9, 1:4) == expected(1:9, 1:4)), 'the steps')
    call check(all(f(2, 0, 1:4) == expected(9, 1:4)) .and. all(f(2, 1:9, -1) == expected(1:9, 2)), 'the ghosts')
    call check(all(pack(f(1, :, :), .true.) == [(mod(i*i, 11), i=1, size(f), 2)]), 'leaving the other variable')
    call suri_get_clock(grid, found, steps)
    call check(found == 1.375_dp .and. steps == 13, 'the clock')
    f(2, 9, 1) = -5
    call suri_mark_changed(grid, 'T', [9, 1], [1, 1])
    call suri_reduce(grid, 'T', suri_min, found)
    call check(found == -5, 'marking a box')

    call suri_wrap(grid, 'V', f(1, 10:0:-1, :), [1, 2], status=status)
    call refused(status, 'strides {-2, 22}')
    call suri_wrap(grid, 'V', f, status=status)
    call refused(status, 'one dimension for each axis')
    call suri_wrap(grid, 'V', flux, status=status)
    call refused(status, 'has extents {10, 4}')
    call suri_wrap(grid, 'V', flux, ghosts=[1], status=status)
    call refused(status, 'ghosts of shape')
    call suri_fetch(grid, 'T', first=[1, 1], status=status)
    call refused(status, 'both first and count')
    call suri_reduce(grid, 'mask', suri_sum, found, status)
    call refused(status, 'integers')
    call suri_release(grid, status)
    call check(status == 0, 'the release')
    call suri_run(grid, 'diffuse', status=status)
    call refused(status, 'has been released')

    call suri_create_grid(walled, [9, 4], [1.0_dp], status=status)
    call refused(status, 'one entry for each axis')
    call suri_create_grid(walled, [9, 4], [1.0_dp, 1.0_dp], comm=0, status=status)
    call refused(status, 'suri::mpi')
    call suri_create_grid(walled, [9, 4], [1.0_dp, 1.0_dp], backend=backend)
    call suri_wrap(walled, 'flux', flux, walls=suri_wall(suri_dirichlet, 2), location=suri_face_x)
    call suri_wrap(walled, 'T', f(2, 1:9, 1:4))
    call suri_with_snapshot(walled, ['flux', 'T   '], keep_sums, c_loc(sums))
    call suri_wait(walled)
    call check(all(sums == [32.0_dp, sum(f(2, 1:9, 1:4)), 0.0_dp, 0.0_dp]), 'the snapshot')
    call suri_open(walled, 'flux', suri_read, view)
    call check(all(view%extents == [10, 4, 1]) .and. (c_associated(view%data, c_loc(flux)) .neqv. backend == 'fibers'), &
               'opening a field')
    call suri_close(walled, 'flux')
    call suri_release(walled)
  end subroutine

end program
