! This module declares suri.h for Fortran. Programs use the module suri instead.
module suri_detail
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: i8 = c_int64_t

  type, bind(c) :: suri_wall
    integer(c_int) :: kind = 0
    real(c_double) :: value = 0
  end type

  type, bind(c) :: grid_options
    integer(c_int) :: axes = 0
    integer(i8) :: cells(3) = 0
    real(c_double) :: length(3) = 0, origin(3) = 0
    integer(c_int) :: periodic(3) = 0
    integer(i8) :: first(3) = 0, count(3) = 0
    type(c_ptr) :: communicator = c_null_ptr, backend = c_null_ptr
  end type

  type, bind(c) :: array_description
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: type = 0, location = 0
    integer(i8) :: ghosts(3) = 0, extents(3) = 0, strides(3) = 0
    integer(c_int) :: caller_fills_ghosts = 0, on_device = 0
    type(suri_wall) :: walls(2, 3)
  end type

  interface
    integer(c_int) function c_release(grid) bind(c, name='suri_release')
      import
      integer(i8), value :: grid
    end function

    integer(c_int) function c_wait(grid) bind(c, name='suri_wait')
      import
      integer(i8), value :: grid
    end function

    integer(c_int) function c_explain(grid, name) bind(c, name='suri_explain')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_fill_ghosts(grid, name) bind(c, name='suri_fill_ghosts')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_close(grid, name) bind(c, name='suri_close')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_fetch(grid, name, first, count) bind(c, name='suri_fetch')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: first, count
    end function

    integer(c_int) function c_mark_changed(grid, name, first, count) bind(c, name='suri_mark_changed')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: first, count
    end function

    integer(c_int) function c_wrap(grid, name, address) bind(c, name='suri_wrap')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: address
    end function

    integer(c_int) function c_get_scalar(grid, name, address) bind(c, name='suri_get_scalar')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: address
    end function

    integer(c_int) function c_count_transfers(grid, name, address) bind(c, name='suri_count_transfers')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: address
    end function

    integer(c_int) function c_reduce(grid, name, choice, address) bind(c, name='suri_reduce')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: choice
      type(c_ptr), value :: address
    end function

    integer(c_int) function c_open(grid, name, choice, address) bind(c, name='suri_open')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: choice
      type(c_ptr), value :: address
    end function

    type(c_ptr) function c_message() bind(c, name='suri_message')
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_create_grid(options, grid) bind(c, name='suri_create_grid')
      import
      type(grid_options), intent(in) :: options
      integer(i8), intent(out) :: grid
    end function

    integer(c_int) function c_set_scalar(grid, name, value) bind(c, name='suri_set_scalar')
      import
      integer(i8), value :: grid
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function

    integer(c_int) function c_set_clock(grid, time, step) bind(c, name='suri_set_clock')
      import
      integer(i8), value :: grid, step
      real(c_double), value :: time
    end function

    integer(c_int) function c_get_clock(grid, time, step) bind(c, name='suri_get_clock')
      import
      integer(i8), value :: grid
      real(c_double), intent(out) :: time
      integer(i8), intent(out) :: step
    end function

    integer(c_int) function c_run(grid, name, count) bind(c, name='suri_run')
      import
      integer(i8), value :: grid, count
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_with_snapshot(grid, names, count, task, context) bind(c, name='suri_with_snapshot')
      import
      integer(i8), value :: grid
      type(c_ptr), intent(in) :: names(*)
      integer(c_int), value :: count
      type(c_funptr), value :: task
      type(c_ptr), value :: context
    end function
  end interface

end module
