! The kinds of nest that become stages, and those that must not. A comment says what the report has for its line.
module nests
  use checks
  implicit none
  private
  public :: run_nests

  integer, parameter :: cx(0:4) = [0, 1, 0, -1, 0], cy(0:4) = [0, 0, 1, 0, -1]
  real(dp), parameter :: weight(0:4) = [2, 1, 1, 1, 1]/6.0_dp
  integer :: nx = 19, ny = 11, nz = 7
  real(dp), allocatable :: u(:, :), v(:, :), w(:, :), flux(:, :), f(:, :, :), g(:, :, :), q(:, :, :, :), dx(:), dy(:)

contains

  subroutine run_nests()
    nx = nx + command_argument_count()/9
    allocate (u(0:nx + 1, 0:ny + 1), v(0:nx + 1, 0:ny + 1), w(-2:nx + 3, -1:ny + 2), flux(nx + 1, ny))
    allocate (f(0:nx + 1, 0:ny + 1, 0:4), g(0:nx + 1, 0:ny + 1, 0:4), q(nx, ny, nz, 5), dx(-1:nx + 2), dy(0:ny + 1))
    call fill()
    call stencils()
    call sections()
    call choices()
    call reductions()
    call mixed_kinds()
    call dependences()
    deallocate (u, v, w, flux, f, g, q, dx, dy)
  end subroutine

  subroutine fill()
    u = reshape(noise(size(u)), shape(u))
    v = reshape(noise(size(v)), shape(v))
    w = reshape(noise(size(w)), shape(w))
    f = reshape(noise(size(f)), shape(f))
    q = reshape(noise(size(q)), shape(q))
    dx = 2 + noise(size(dx))
    dy = 2 + noise(size(dy))
    g = 0
    flux = 0
  end subroutine

  subroutine show_all(name)
    character(*), intent(in) :: name
    call show(name, [u, v, w, flux, f, g, q])
  end subroutine

  subroutine stencils()
    integer :: i, j, k, n
    real(dp) :: rho, t(3)
    !$omp parallel do private(i)
    do j = 1, ny ! expect: stage
      do i = 0, nx
        flux(i + 1, j) = (u(i + 1, j) - u(i, j))/dx(i)*dy(j)
      end do
    end do
    !$omp end parallel do
    do concurrent(i=1:nx, j=1:ny, u(i, j) > -0.5) ! expect: stage
      v(i, j) = v(i, j) + flux(i + 1, j) - flux(i, j)
    end do
    do i = nx, 1, -1 ! expect: stage
      do j = 1, ny, 2
        w(i, j + 1) = w(i, j + 1)**3 + u(i, j)**(-2) + sqrt(dx(i)) + i*j/3 + modulo(i - j, 3)*(-1)**i
      end do
    end do
    print *, i, j
    do j = 1, ny ! expect: stage
      do i = 1, nx
        rho = sum(f(i, j, 0:4))
        do n = 0, 4
          g(i + cx(n), j + cy(n), n) = f(i, j, n) + 0.3_dp*(weight(n)*rho - f(i, j, n))
        end do
      end do
    end do
    do n = 1, size(q, 4) ! expect: stage
      do k = 1, nz
        do j = 1, ny
          do i = 1, nx
            t = [u(i, j), v(i, j), dy(k)]
            q(i, j, k, n) = q(i, j, k, n)*dot_product(t, t)
          end do
        end do
      end do
    end do
    do j = 1, ny ! expect: stage
      do i = 1, nx - 1
        u(i, j) = w(i + 1, j)
      end do
      do i = 2, nx + 1
        v(i, j) = w(i - 1, j)
      end do
    end do
    do n = 1, 2 ! expect: stage
      w(1 - n, :) = w(n, :)
      w(nx + n, :) = -w(nx + 1 - n, :)
    end do
    call show_all('stencils')
  end subroutine

  subroutine sections()
    integer :: i, j
    u(1:nx, 1:ny) = u(1:nx, 1:ny) + 0.1_dp*(u(2:, 1:ny) + u(:nx - 1, 1:ny) + u(1:nx, 2:) + u(1:nx, :ny - 1)) ! expect: stage
    v(:, 1:) = v(:, :ny) ! expect: stage
    v(::2, :) = v(nx + 1:0:-2, :) ! expect: stage
    u(0, :) = u(nx, :) ! expect: stage
    u(0, 0) = u(nx, ny) ! expect: stage
    q(:, :, 2:, :) = q(:, :, :nz - 1, :)*spread(spread(flux(:nx, :), 3, nz - 1), 4, 5) ! expect: stage
    v = cshift(u, 1, 1) - cshift(u, -2, dim=2) ! expect: stage
    where (u > 0) ! expect: stage
      u = log(u)
      v = u + v
    elsewhere(v < 0)
      v = merge(u, -u, u < v)
    elsewhere
      u = 0
    end where
    where (u(1:, :) > -0.5) u(1:, :) = u(:nx, :) ! expect: stage
    forall (i=1:nx, j=1:ny) w(i, j) = w(i + 1, j - 1) + w(i - 1, j) ! expect: stage
    call show_all('sections')
  end subroutine

  subroutine choices()
    integer :: i, j, donor, upwind, right
    real(dp) :: slope
    do j = 0, ny + 1 ! expect: stage
      do i = 0, nx + 1
        if (i == 0 .or. j > ny) cycle
        slope = 0
        if (j > 0) slope = u(i, j - 1)
        select case (mod(i + j, 4))
        case (0)
          v(i, j) = slope + u(i - 1, j + 1)
        case (2:)
          v(i, j) = sign(min(abs(slope), 0.5_dp), u(i, j))
        end select
      end do
    end do
    do j = 1, ny ! expect: stage
      do i = 1, nx + 1
        if (v(i, j) > 0) then
          donor = i - 1
          upwind = i - 2
        else
          donor = i
          upwind = min(i + 1, nx)
        end if
        flux(i, j) = v(i, j)*(w(donor, j) - w(upwind, j))/dx(upwind) + w(i, j - int(sign(1.0_dp, u(i, j))))
      end do
    end do
    do j = 1, ny ! expect: stage
      do i = 1, nx
        right = i + 1
        if (right > nx) right = 1
        u(i, j) = v(right, j) - v(modulo(i - 2, nx) + 1, mod(j, ny) + 1)
      end do
    end do
    call show_all('choices')
  end subroutine

  subroutine reductions()
    integer :: i, j, step, negative
    real(dp) :: total, greatest, least, history(3), change
    total = 1
    greatest = -9
    least = 9
    negative = 0
    history = 0
    do j = 1, ny ! expect: stage
      do i = 1, nx
        total = total + u(i, j)**2 - v(i, j)
        greatest = max(greatest, u(i, j), v(i, j))
        if (w(i, j) < least) least = w(i, j)
        if (u(i, j) < 0) negative = negative + 1
        history(2) = history(2) + dx(i)
      end do
    end do
    call show_sum('total', total + history(2))
    print *, greatest, least, negative
    total = 0.5_dp*sum(u*v, mask=u > 0) + dot_product(dx, dx) ! expect: stage
    call show_sum('intrinsic', total)
    print *, maxval(abs(q)), minval(u(1:nx, :)), count(v > 0), any(u > 9), all(u < 9) ! expect: stage
    if (maxval(u, mask=u > 9) < -1e300_dp) print *, 'no element', sum(u(nx:1, :)) ! expect: stage
    do step = 1, 4
      change = 0
      do j = 1, ny ! expect: stage
        do i = 1, nx
          v(i, j) = (u(i - 1, j) + u(i + 1, j))/2
          change = max(change, abs(v(i, j) - u(i, j)))
        end do
      end do
      u(1:nx, 1:ny) = v(1:nx, 1:ny) ! expect: stage
    end do
    print *, change
    call show_all('reductions')
  end subroutine

  ! These names mean something else in C++.
  subroutine mixed_kinds()
    real :: float(nx, ny), errno
    integer(1) :: char(nx, ny)
    integer(int64) :: long(nx, ny)
    logical :: bool(nx, ny)
    integer :: x, this
    errno = 0.1
    do this = 1, ny ! expect: stage
      do x = 1, nx
        float(x, this) = real(u(x, this))*errno + 0.3 + x/7.0
        char(x, this) = int(nint(50*sin(v(x, this))), 1)
        long(x, this) = 2_int64**40*x + floor(float(x, this)*100)/max(this - 2, 1)
        bool(x, this) = float(x, this) > 1 .neqv. char(x, this) < 0
      end do
    end do
    u(1:nx, 1:ny) = merge(float*0.1_dp, real(long + char, dp), bool) + errno**nx ! expect: stage
    call show_all('kinds')
  end subroutine

  subroutine dependences()
    integer :: i, j, k, looked_up(nx)
    real(dp) :: previous, last, row(nx)
    do j = 1, ny ! expect: stays uses an element of u that another one writes
      do i = 1, nx
        u(i, j) = (u(i - 1, j) + u(i, j + 1))/2
      end do
    end do
    do k = 2, nz ! expect: stays uses an element of q
      q(:, :, k, 1) = q(:, :, k, 1) - q(:, :, k - 1, 1)
    end do
    previous = 0
    do j = 1, ny ! expect: stays previous
      do i = 1, nx
        if (u(i, j) > 0) previous = u(i, j)
        v(i, j) = previous
      end do
    end do
    do j = 1, ny ! expect: stays its last value may be used
      do i = 1, nx
        last = u(i, j) + 1
        w(i, j) = last
      end do
    end do
    row = 0
    do j = 1, ny ! expect: stays row
      do i = 1, nx
        row(i) = row(i) + u(i, j)
      end do
    end do
    looked_up = [(nx + 1 - i, i=1, nx)]
    do j = 1, ny ! expect: stays is not an index plus an offset
      do i = 1, nx
        v(i, j) = u(looked_up(i), j)
      end do
    end do
    do j = 1, ny ! expect: stays leaves a loop
      do i = 1, nx
        if (u(i, j) > 0.5) exit
        v(i, j) = 0
      end do
    end do
    do j = 1, ny ! expect: stays rectangular
      do i = j, nx
        w(i, j) = w(i, j) + 1
      end do
    end do
    call show('carried', [last, row])
    call show_all('dependences')
  end subroutine

end module
