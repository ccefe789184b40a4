! A solver in the pencil style. Its routines work on one row, whose place is in module variables.
module grid
  use checks, only: dp
  implicit none
  integer, parameter :: nx = 40, ny = 9, nz = 6, ghosts = 2, l1 = ghosts + 1, l2 = ghosts + nx
  integer, parameter :: mx = nx + 2*ghosts, my = ny + 2*ghosts, mz = nz + 2*ghosts, variables = 4
  logical, parameter :: has_magnetism = .false.
  logical :: prints = .false.
  integer :: m, n

  type pencil_case
    real(dp) :: rho(nx), uu(nx, 3), glnrho(nx, 3), divu(nx)
  end type
end module

module derivatives
  use grid
  implicit none
  private
  public :: derivative, gradient, set_spacing
  real(dp) :: scale(3)
  real(dp), allocatable :: stretch(:)

  interface derivative
    module procedure of_variable, of_array
  end interface

contains

  subroutine set_spacing()
    integer :: l
    scale = [3, 4, 5]
    stretch = [(1 + 0.01_dp*l, l=1, mx)]
  end subroutine

  subroutine of_variable(f, k, df, axis)
    real(dp), intent(in) :: f(mx, my, mz, variables)
    integer, intent(in) :: k, axis
    real(dp), intent(out) :: df(nx)
    call of_array(f(:, :, :, k), df, axis)
  end subroutine

  subroutine of_array(f, df, axis)
    real(dp), intent(in) :: f(:, :, :)
    integer, intent(in) :: axis
    real(dp), intent(out) :: df(nx)
    real(dp), parameter :: a = 1.0_dp/12
    if (axis == 1) then
      df = stretch(l1:l2)*(8*(f(l1 + 1:l2 + 1, m, n) - f(l1 - 1:l2 - 1, m, n)) - f(l1 + 2:l2 + 2, m, n) + f(l1 - 2:l2 - 2, m, n))
    else if (axis == 2) then
      df = 8*(f(l1:l2, m + 1, n) - f(l1:l2, m - 1, n)) - f(l1:l2, m + 2, n) + f(l1:l2, m - 2, n)
    else if (axis == 3) then
      df = 8*(f(l1:l2, m, n + 1) - f(l1:l2, m, n - 1)) - f(l1:l2, m, n + 2) + f(l1:l2, m, n - 2)
    else
      stop 'there is no such axis'
    end if
    df = a*scale(axis)*df
  end subroutine

  subroutine gradient(f, k, g)
    real(dp), intent(in) :: f(mx, my, mz, variables)
    integer, intent(in) :: k
    real(dp), intent(out) :: g(nx, 3)
    integer :: axis
    do axis = 1, 3
      call derivative(f, k, g(:, axis), axis)
    end do
  end subroutine

end module

module pencils
  use checks
  use derivatives
  use grid
  implicit none
  private
  public :: run_pencils
  logical :: has_drag = .true.

contains

  subroutine run_pencils(steps)
    integer, intent(in) :: steps
    real(dp), allocatable :: f(:, :, :, :), df(:, :, :, :)
    type(pencil_case) :: p
    real(dp) :: fastest
    integer :: step
    allocate (f(mx, my, mz, variables), df(mx, my, mz, variables))
    f = reshape(noise(size(f)), shape(f))
    prints = steps > 1000
    call set_spacing()
    do step = 1, steps
      df = 0 ! expect: stage
      f(:ghosts, :, :, :) = f(l2 - ghosts + 1:l2, :, :, :) ! expect: stage
      call equations(f, df, p, fastest)
      f = f + 0.01_dp/fastest*df ! expect: stage
    end do
    call show('pencils', [f])
    print *, fastest, m, n
  end subroutine

  subroutine equations(f, df, p, fastest)
    real(dp) :: f(mx, my, mz, variables), df(mx, my, mz, variables), fastest
    type(pencil_case) :: p
    fastest = 0
    do n = ghosts + 1, ghosts + nz ! expect: stage
      do m = ghosts + 1, ghosts + ny
        call fill_pencils(f, p)
        call add_rates(df, p, drag=0.1_dp)
        if (has_magnetism) call system_clock(m)
        fastest = max(fastest, maxval(length(p%uu)))
      end do
    end do
  end subroutine

  subroutine fill_pencils(f, p)
    real(dp), intent(in) :: f(mx, my, mz, variables)
    type(pencil_case), intent(inout) :: p
    real(dp) :: du(nx)
    integer :: axis
    if (prints) print *, 'pencils at', m, n
    p%rho = 1 + f(l1:l2, m, n, 1)**2
    p%uu = f(l1:l2, m, n, 2:4)
    call gradient(f, 1, p%glnrho)
    p%divu = 0
    do axis = 1, 3
      call derivative(f, 1 + axis, du, axis)
      p%divu = p%divu + du
    end do
  end subroutine

  subroutine add_rates(df, p, drag, gravity)
    real(dp), intent(inout) :: df(mx, my, mz, variables)
    type(pencil_case), intent(in) :: p
    real(dp), intent(in), optional :: drag, gravity
    integer :: l
    df(l1:l2, m, n, 1) = df(l1:l2, m, n, 1) - sum(p%uu*p%glnrho, dim=2) - p%divu
    df(l1:l2, m, n, 2:4) = df(l1:l2, m, n, 2:4) - p%glnrho
    if (present(gravity)) df(l1:l2, m, n, 4) = df(l1:l2, m, n, 4) - gravity
    if (.not. (has_drag .and. present(drag))) return
    do l = 1, nx
      df(l + ghosts, m, n, 2) = df(l + ghosts, m, n, 2) - friction(drag, p%uu(l, 1))/p%rho(l)
    end do
  end subroutine

  elemental real(dp) function friction(drag, speed)
    real(dp), intent(in) :: drag, speed
    friction = drag*speed*abs(speed)
  end function

  function length(vector)
    real(dp), intent(in) :: vector(nx, 3)
    real(dp) :: length(nx)
    length = sqrt(vector(:, 1)**2 + vector(:, 2)**2 + vector(:, 3)**2)
  end function

end module
