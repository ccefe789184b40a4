! The ways in which Fortran reaches, copies and frees the arrays that stages use.
module memory
  use checks
  implicit none
  private
  public :: run_memory, run_resident

  integer, parameter :: n = 24

  type :: block
    real(dp), allocatable :: u(:, :)
    real(dp) :: rate = 0.25_dp
  contains
    procedure :: relax
  end type

  type :: cell
    real(dp) :: mass, heat
  end type

  real(dp), allocatable :: shared(:, :)

contains

  subroutine run_memory()
    call pointers()
    call copies()
    call lifetimes()
    call structures()
    call threads()
  end subroutine

  subroutine smooth(to, from)
    real(dp) :: to(n, n), from(n, n)
    integer :: i, j
    do j = 2, n - 1 ! expect: stage
      do i = 2, n - 1
        to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))/4
      end do
    end do
  end subroutine

  pure subroutine scale(a, factor, offset)
    real(dp), intent(inout) :: a(:, :)
    real(dp), intent(in) :: factor
    real(dp), intent(in), optional :: offset(:, :)
    integer :: i, j
    do j = 1, size(a, 2) ! expect: stage
      do i = 1, size(a, 1)
        a(i, j) = factor*a(i, j)
        if (present(offset)) a(i, j) = a(i, j) + offset(i, j)
      end do
    end do
  end subroutine

  subroutine pointers()
    real(dp), target :: a(n, n), b(n, n)
    real(dp), pointer :: to(:, :), from(:, :), flat(:)
    integer :: i, j, turn
    a = reshape(noise(n*n), [n, n])
    b = 0
    from => a
    do turn = 1, 3
      if (turn == 1) to => b
      if (turn == 2) to => a
      if (turn == 3) to => a(n:1:-1, :)
      do j = 1, n ! expect: stage
        do i = 2, n
          to(i, j) = from(i - 1, j) + 1
        end do
      end do
    end do
    flat(1:n*n) => b
    flat(n + 2) = flat(n + 3) + random()
    a = a + b
    call show('pointers', [a, b])
  end subroutine

  subroutine copies()
    real(dp) :: large(2*n, n + 3), a(n, n), planes(n, n, 3)
    large = reshape(noise(size(large)), shape(large))
    a = 1
    planes = 2
    large = large*3
    call smooth(a, large(::2, 2:n + 1))
    call smooth(large(2:n + 1, :n), a + 1)
    call smooth(planes(1, 1, 2), a)
    call smooth(planes(:, :, 3), planes(:, :, 2))
    call scale(large(::2, n:1:-1), 0.5_dp, a)
    call scale(planes(2, :, :), a(3, 3))
    call twice(smooth, a, planes(:, :, 1))
    call show('copies', [large, a, planes, norm(a), norm(large(::2, :n)), norm(a - 1)])
  end subroutine

  subroutine twice(operation, a, b)
    procedure(smooth) :: operation
    real(dp) :: a(n, n), b(n, n)
    call operation(b, a)
    b(2, 2) = b(3, 3)
    call operation(a, b)
  end subroutine

  real(dp) function norm(a)
    real(dp), intent(in) :: a(n, n)
    norm = maxval(abs(a)) ! expect: stage
  end function

  function doubled(a) result(b)
    real(dp), intent(in) :: a(:, :)
    real(dp), allocatable :: b(:, :)
    allocate (b, mold=a)
    b = 2*a ! expect: stage
  end function

  pure real(dp) function corner()
    corner = shared(2, 2)
  end function

  subroutine lifetimes()
    real(dp), allocatable :: a(:, :), b(:, :)
    integer :: turn
    do turn = 1, 3
      allocate (a(n, n), source=real(turn, dp))
      b = reshape(noise(n*(n + turn)), [n, n + turn])
      b = b*2
      call smooth(a, b)
      call through_temporary(a, turn)
      shared = doubled(a)
      shared(:, :) = shared + 1
      do while (shared(2, 2) < 50)
        shared = abs(shared)*2 + 1
      end do
      print *, corner(), (a(turn + 1, 2)), a(2, 2:3)
      call move_alloc(a, b)
      call show('lifetimes', [b, shared])
    end do
    deallocate (shared)
  end subroutine

  subroutine through_temporary(a, turn)
    real(dp) :: a(n, n), work(n, n)
    integer, intent(in) :: turn
    work = turn
    work(5, 5) = random()
    if (turn == 2) return
    call smooth(a, work)
  end subroutine

  subroutine relax(self)
    class(block), intent(inout) :: self
    associate (u => self%u, rate => self%rate/2, corner => self%u(n, n))
      u(2:, :) = u(2:, :) + rate*u(:n - 1, :) ! expect: stage
      corner = corner + 1
      u(:, n) = u(:, n)*corner ! expect: stays may be an element of u
    end associate
    self%u(:, 1) = self%u(:, 2) ! expect: stage
  end subroutine

  subroutine structures()
    type(block) :: blocks(2), saved
    type(cell) :: cells(n, n)
    integer :: b, i, j
    do b = 1, 2
      blocks(b)%u = reshape(noise(n*n), [n, n])
      call blocks(b)%relax()
    end do
    call move_alloc(blocks(2)%u, saved%u)
    call saved%relax()
    call scale(saved%u, 0.5_dp)
    saved = blocks(1)
    call blocks(1)%relax()
    blocks(2) = saved
    call blocks(2)%relax()
    do j = 1, n ! expect: stays structure of arrays
      do i = 1, n
        cells(i, j)%mass = blocks(1)%u(i, j)
      end do
    end do
    call show('structures', [blocks(1)%u, blocks(2)%u, saved%u, cells%mass])
  end subroutine

  subroutine threads()
    real(dp) :: a(n, n), b(n, n)
    integer :: i, j, turn
    a = reshape(noise(n*n), [n, n])
    !$omp parallel default(none) shared(a, b) private(i, j, turn) if (n > 2)
    do turn = 1, 2
      !$omp do
      do j = 1, n ! expect: stage
        do i = 1, n
          b(i, j) = a(i, j) + turn
        end do
      end do
      !$omp do
      do j = 1, n ! expect: stays uses an element of b
        do i = 2, n
          b(i, j) = b(i, j) + b(i - 1, j)
        end do
      end do
      call orphan(a, b)
    end do
    !$omp end parallel
    !$omp parallel workshare
    a = a - b ! expect: stage
    !$omp end parallel workshare
    !$omp parallel do
    do j = 1, n
      call cumulate(a(:, j))
    end do
    b = a*b
    call show('threads', [a, b])
  end subroutine

  subroutine orphan(a, b)
    real(dp) :: a(n, n), b(n, n)
    integer :: j
    !$omp do
    do j = 1, n ! expect: stage
      a(:, j) = a(:, j)*b(:, j)
    end do
  end subroutine

  subroutine cumulate(row)
    real(dp) :: row(:)
    integer :: i
    row = row/2
    do i = 2, size(row)
      row(i) = row(i) + row(i - 1)
    end do
  end subroutine

  ! Staggered arrays of three shapes, with a source, receivers and a wall that stay Fortran.
  subroutine run_resident(steps)
    integer, intent(in) :: steps
    real(dp) :: vx(n + 1, n), vy(n, 0:n), traces(steps, 2)
    real(dp), allocatable :: p(:, :), next(:, :), spare(:, :)
    integer :: step, r, i, at(2, 2)
    at = reshape([3, 4, 20, 21], [2, 2])
    p = reshape(noise(n*n), [n, n])
    allocate (next, mold=p)
    vx = 0
    vy = 0
    do step = 1, steps
      call accelerate()
      p(7, 9) = p(7, 9) + random()
      do i = 2, n
        vy(i, 0) = (vy(i - 1, 0) + vy(i, 1))/2
      end do
      next = p - 0.2_dp*(vx(2:, :) - vx(:n, :) + vy(:, 1:) - vy(:, :n - 1))
      call move_alloc(p, spare)
      call move_alloc(next, p)
      call move_alloc(spare, next)
      do r = 1, 2
        traces(step, r) = p(at(1, r), at(2, r))
      end do
    end do
    call show('resident', [p, vx, vy, traces])
  contains
    subroutine accelerate()
      real(dp) :: gradient(n - 1, n)
      gradient = p(2:, :) - p(:n - 1, :)
      vx(2:n, :) = vx(2:n, :) - 0.2_dp*gradient
      vy(:, 1:n - 1) = vy(:, 1:n - 1) - 0.2_dp*(p(:, 2:) - p(:, :n - 1))
    end subroutine
  end subroutine

end module
