! Programs that are easily translated wrongly.
module corners
  use checks
  implicit none
  private
  public :: run_corners

  integer, parameter :: n = 20
  real(dp) :: gain = 1, work(n)
  real(dp), allocatable :: own(:)
  !$omp threadprivate(own)

  type :: field
  contains
    procedure :: update => update_field
  end type

  type :: counter
  contains
    procedure :: update => update_counter
  end type

contains

  subroutine run_corners()
    gain = 2 + random()
    call bindings()
    call clauses()
    call integers()
    call addresses()
    call temporaries(random() < 2)
  end subroutine

  subroutine update_field(self, u)
    class(field) :: self
    real(dp) :: u(n)
    u = 2*u ! expect: stage
    if (gain > 9) call system_clock()
    u(1) = random()
  end subroutine

  subroutine update_counter(self, count)
    class(counter) :: self
    real(dp) :: count
    count = count + 1
  end subroutine

  subroutine advance(place, element, u)
    integer :: place
    real(dp) :: element, u(n)
    u(:n - 3) = u(:n - 3) + 1
    place = place - 1
    element = 5
  end subroutine

  subroutine bindings()
    type(field) :: f
    type(counter) :: c
    real(dp) :: u(n), v(n)
    integer :: place
    u = noise(n)
    v = u
    call f%update(u)
    call c%update(u(2))
    place = n
    call advance(place, u(place), v)
    u = u*v
    call show('bindings', u)
  end subroutine

  real(dp) function amplified(x)
    real(dp), intent(in) :: x
    amplified = gain*x
  end function

  subroutine clauses()
    real(dp) :: a(n), b(n)
    integer :: i
    a = noise(n)
    a = a + 1
    !$omp parallel default(none) firstprivate(a) shared(b)
    !$omp do
    do i = 1, n ! expect: stage
      b(i) = amplified(a(i))
    end do
    !$omp end parallel
    !$omp parallel ! expect: stays needs its threads
    allocate (own(n))
    own = 3
    !$omp end parallel
    !$omp parallel do
    do i = 2, n
      b(i) = b(i) + own(int(abs(a(i))) + 1)
    end do
    call show('clauses', b)
  end subroutine

  subroutine integers()
    external :: count
    real(dp) :: a(64990:65020)
    integer :: i
    do i = 64990, 65020 ! expect: stage
      a(i) = max((i - 65000)**2, 5) + sign(1.0_dp, modulo(real(64980 - i, dp), 1.0_dp))
    end do
    call count(a)
    call show('integers', a)
    write (unit=*, fmt=*) maxval(a)
    write (unit=*, fmt=*) maxval(a) + 1
  end subroutine

  ! New arrays may get the addresses of those that have ended.
  subroutine addresses()
    real(dp), allocatable :: u(:), v(:), empty(:)
    allocate (empty(2:0), u(n))
    u = 6
    empty = 2*empty
    deallocate (empty)
    call pass_on(u)
    allocate (v, source=u)
    v = v + u
    call show('addresses', v)
  end subroutine

  subroutine pass_on(u)
    real(dp) :: u(n)
    real(dp), allocatable :: local(:)
    allocate (local(n))
    local(1) = u(1)
    if (local(1) > 9) call update_field(field(), local)
  end subroutine

  function differences(u)
    real(dp) :: u(n), differences(n - 1)
    work = 2*u
    differences = work(2:) - work(:n - 1)
  end function

  subroutine temporaries(prints)
    logical, intent(in) :: prints
    real(dp) :: a(n), b(n), last
    integer :: i
    a = noise(n)
    work = 0
    b(2:) = differences(a)
    do i = 2, n ! expect: stays its last value may be used
      last = a(i) + b(i)
      a(i) = last
    end do
    do i = 2, n
      if (prints) call show('last', [last])
      b(i) = a(i)
    end do
    call show('temporaries', b(2:))
  end subroutine

end module

subroutine count(a)
  double precision :: a(31)
  a(2) = a(3)
end subroutine
