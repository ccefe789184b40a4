! Isothermal flow in a periodic cube, to sixth order, with Williamson's third-order Runge-Kutta scheme:
!
!   D ln(rho) / Dt = -div u,   Du / Dt = -grad ln(rho) + nu laplace u
!
! It has its own arrays, exchange, loops and diagnostics. Without the lines that end in the word "port", it is a whole
! solver that knows nothing of Suri.
module solver
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use mpi_f08
  use suri ! port
  implicit none
  private
  public :: dp, comm, me, f, nx, ny, nz, decompose, start, advance, diagnose, finish
  public :: use_suri, backend, grid ! port

  integer, parameter :: g = 3, nvar = 4 ! ghosts; ln(rho) and the three components of u
  real(dp), parameter :: length = 8*atan(1.0_dp), nu = 0.02_dp

  type(MPI_Comm) :: comm
  integer :: me, n, nx, ny, nz, offset(3), below(2:3), above(2:3)
  real(dp) :: h, dt
  real(dp), allocatable :: f(:, :, :, :), df(:, :, :, :)
  target :: f ! port
  logical :: use_suri = .false. ! port
  character(:), allocatable :: backend ! port
  type(suri_grid) :: grid ! port

contains

  ! Splits y and z. Returns whether every rank is as thick as the ghosts.
  logical function decompose(cells)
    integer, intent(in) :: cells
    integer :: ranks, parts(2), place(2), sizes(2)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    parts = 0
    call MPI_Dims_create(ranks, 2, parts)
    parts = parts([2, 1])
    call MPI_Cart_create(MPI_COMM_WORLD, 2, parts, [.true., .true.], .false., comm)
    call MPI_Comm_rank(comm, me)
    call MPI_Cart_coords(comm, me, 2, place)
    call MPI_Cart_shift(comm, 0, 1, below(2), above(2))
    call MPI_Cart_shift(comm, 1, 1, below(3), above(3))
    n = cells
    sizes = n/parts + merge(1, 0, place < mod(n, parts))
    offset = [0, place*(n/parts) + min(place, mod(n, parts))]
    nx = n
    ny = sizes(1)
    nz = sizes(2)
    h = length/n
    dt = min(0.4_dp*h, 0.08_dp*h**2/nu)
    decompose = all(n/parts >= g)
  end function

  subroutine start()
    real(dp) :: x, y, z
    integer :: i, j, k
    allocate (f(1 - g:nx + g, 1 - g:ny + g, 1 - g:nz + g, nvar), df(nx, ny, nz, nvar))
    !$omp parallel do private(i, j, x, y, z)
    do k = 1, nz
      df(:, :, k, :) = 0
      do j = 1, ny
        do i = 1, nx
          x = (offset(1) + i - 0.5_dp)*h
          y = (offset(2) + j - 0.5_dp)*h
          z = (offset(3) + k - 0.5_dp)*h
          f(i, j, k, :) = 0.2_dp*[0.1_dp*cos(x + 2*y - z), sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0.1_dp*sin(y)]
        end do
      end do
    end do
    if (use_suri) call hand_over() ! port
  end subroutine

  subroutine hand_over() ! port
    character(5), parameter :: names(nvar) = [character(5) :: 'lnrho', 'ux', 'uy', 'uz'] ! port
    integer :: v ! port
    call suri_create_grid(grid, [n, n, n], [length, length, length], periodic=[.true., .true., .true.], & ! port
                          first=offset + 1, count=[nx, ny, nz], comm=comm%mpi_val, backend=backend) ! port
    do v = 1, nvar ! port
      call suri_wrap(grid, names(v), f(:, :, :, v), ghosts=g) ! port
    end do ! port
    call suri_set_scalar(grid, 'nu', nu) ! port
    call suri_set_scalar(grid, 'dt', dt) ! port
  end subroutine ! port

  subroutine finish()
    if (use_suri) call suri_release(grid) ! port
    deallocate (f, df)
  end subroutine

  subroutine advance(steps)
    integer, intent(in) :: steps
    real(dp), parameter :: alpha(3) = [0.0_dp, -5.0_dp/9, -153.0_dp/128], beta(3) = [1.0_dp/3, 15.0_dp/16, 8.0_dp/15]
    integer :: step, substep
    if (use_suri) call suri_run(grid, 'advance', steps) ! port
    if (use_suri) return ! port
    do step = 1, steps
      do substep = 1, 3
        call exchange()
        call add_rates(f, df, alpha(substep))
        call update(f, df, beta(substep))
      end do
    end do
  end subroutine

  ! No stencil reads an edge or a corner.
  subroutine exchange()
    integer :: k
    !$omp parallel do
    do k = 1, nz
      f(1 - g:0, 1:ny, k, :) = f(nx - g + 1:nx, 1:ny, k, :)
      f(nx + 1:nx + g, 1:ny, k, :) = f(1:g, 1:ny, k, :)
    end do
    call shift(f(1:nx, 1:g, 1:nz, :), below(2), f(1:nx, ny + 1:ny + g, 1:nz, :), above(2))
    call shift(f(1:nx, ny - g + 1:ny, 1:nz, :), above(2), f(1:nx, 1 - g:0, 1:nz, :), below(2))
    call shift(f(1:nx, 1:ny, 1:g, :), below(3), f(1:nx, 1:ny, nz + 1:nz + g, :), above(3))
    call shift(f(1:nx, 1:ny, nz - g + 1:nz, :), above(3), f(1:nx, 1:ny, 1 - g:0, :), below(3))
  end subroutine

  subroutine shift(layers, to, ghosts, from)
    real(dp), intent(in) :: layers(:, :, :, :)
    real(dp), intent(out) :: ghosts(:, :, :, :)
    integer, intent(in) :: to, from
    real(dp), allocatable :: buffer(:, :, :, :)
    if (to == me) then
      ghosts = layers
    else
      buffer = layers
      call MPI_Sendrecv_replace(buffer, size(buffer), MPI_DOUBLE_PRECISION, to, 0, from, 0, comm, MPI_STATUS_IGNORE)
      ghosts = buffer
    end if
  end subroutine

  ! A pencil along x at a time, whose derivatives stay in the first cache.
  subroutine add_rates(a, da, alpha)
    real(dp), intent(in) :: a(1 - g:nx + g, 1 - g:ny + g, 1 - g:nz + g, nvar), alpha
    real(dp), intent(inout) :: da(nx, ny, nz, nvar)
    real(dp) :: gx(nx, nvar), gy(nx, nvar), gz(nx, nvar), lap(nx, 2:nvar), c(3), d(0:3), ux, uy, uz
    integer :: i, j, k, v
    c = [45, -9, 1]/(60*h)
    d = [-3*490, 270, -27, 2]/(180*h**2)
    !$omp parallel do private(i, j, v, gx, gy, gz, lap, ux, uy, uz) firstprivate(c, d)
    do k = 1, nz
      do j = 1, ny
        do v = 1, nvar
          !$omp simd
          do i = 1, nx
            gx(i, v) = c(1)*(a(i + 1, j, k, v) - a(i - 1, j, k, v)) + c(2)*(a(i + 2, j, k, v) - a(i - 2, j, k, v)) &
                       + c(3)*(a(i + 3, j, k, v) - a(i - 3, j, k, v))
            gy(i, v) = c(1)*(a(i, j + 1, k, v) - a(i, j - 1, k, v)) + c(2)*(a(i, j + 2, k, v) - a(i, j - 2, k, v)) &
                       + c(3)*(a(i, j + 3, k, v) - a(i, j - 3, k, v))
            gz(i, v) = c(1)*(a(i, j, k + 1, v) - a(i, j, k - 1, v)) + c(2)*(a(i, j, k + 2, v) - a(i, j, k - 2, v)) &
                       + c(3)*(a(i, j, k + 3, v) - a(i, j, k - 3, v))
          end do
        end do
        do v = 2, nvar
          !$omp simd
          do i = 1, nx
            lap(i, v) = d(0)*a(i, j, k, v) &
                        + d(1)*(a(i + 1, j, k, v) + a(i - 1, j, k, v) + a(i, j + 1, k, v) + a(i, j - 1, k, v) &
                                + a(i, j, k + 1, v) + a(i, j, k - 1, v)) &
                        + d(2)*(a(i + 2, j, k, v) + a(i - 2, j, k, v) + a(i, j + 2, k, v) + a(i, j - 2, k, v) &
                                + a(i, j, k + 2, v) + a(i, j, k - 2, v)) &
                        + d(3)*(a(i + 3, j, k, v) + a(i - 3, j, k, v) + a(i, j + 3, k, v) + a(i, j - 3, k, v) &
                                + a(i, j, k + 3, v) + a(i, j, k - 3, v))
          end do
        end do
        !$omp simd private(ux, uy, uz)
        do i = 1, nx
          ux = a(i, j, k, 2)
          uy = a(i, j, k, 3)
          uz = a(i, j, k, 4)
          da(i, j, k, 1) = alpha*da(i, j, k, 1) &
                           - dt*(ux*gx(i, 1) + uy*gy(i, 1) + uz*gz(i, 1) + gx(i, 2) + gy(i, 3) + gz(i, 4))
          da(i, j, k, 2) = alpha*da(i, j, k, 2) + dt*(nu*lap(i, 2) - ux*gx(i, 2) - uy*gy(i, 2) - uz*gz(i, 2) - gx(i, 1))
          da(i, j, k, 3) = alpha*da(i, j, k, 3) + dt*(nu*lap(i, 3) - ux*gx(i, 3) - uy*gy(i, 3) - uz*gz(i, 3) - gy(i, 1))
          da(i, j, k, 4) = alpha*da(i, j, k, 4) + dt*(nu*lap(i, 4) - ux*gx(i, 4) - uy*gy(i, 4) - uz*gz(i, 4) - gz(i, 1))
        end do
      end do
    end do
  end subroutine

  subroutine update(a, da, beta)
    real(dp), intent(inout) :: a(1 - g:nx + g, 1 - g:ny + g, 1 - g:nz + g, nvar)
    real(dp), intent(in) :: da(nx, ny, nz, nvar), beta
    integer :: k
    !$omp parallel do
    do k = 1, nz
      a(1:nx, 1:ny, k, :) = a(1:nx, 1:ny, k, :) + beta*da(:, :, k, :)
    end do
  end subroutine

  subroutine diagnose(urms, mass)
    real(dp), intent(out) :: urms, mass
    real(dp) :: sums(2)
    if (use_suri) call suri_fetch(grid) ! port
    sums = [sum(f(1:nx, 1:ny, 1:nz, 2:)**2), sum(exp(f(1:nx, 1:ny, 1:nz, 1)))]/real(n, dp)**3
    call MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE_PRECISION, MPI_SUM, comm)
    urms = sqrt(sums(1))
    mass = sums(2)
  end subroutine

end module
