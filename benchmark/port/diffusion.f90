! Diffusion on 256^3 points, in a time loop that holds nothing else. It prints the seconds, and then a result.
program diffusion
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  integer, parameter :: n = 256, steps = 64
  real(dp), allocatable :: a(:, :, :), b(:, :, :)
  integer(int64) :: start, finish, rate
  integer :: i, j, k, step

  allocate (a(0:n + 1, 0:n + 1, 0:n + 1), b(0:n + 1, 0:n + 1, 0:n + 1))
  !$omp parallel do private(i, j)
  do k = 0, n + 1
    do j = 0, n + 1
      do i = 0, n + 1
        a(i, j, k) = mod(i*j + k, 7)
        b(i, j, k) = a(i, j, k)
      end do
    end do
  end do
  call system_clock(start, rate)
  do step = 1, steps, 2
    call diffuse(a, b)
    call diffuse(b, a)
  end do
  call system_clock(finish)
  print *, real(finish - start, dp)/rate, a(9, n/2, n - 9)

contains

  subroutine diffuse(old, new)
    real(dp), intent(in) :: old(0:n + 1, 0:n + 1, 0:n + 1)
    real(dp), intent(inout) :: new(0:n + 1, 0:n + 1, 0:n + 1)
    integer :: i, j, k
    !$omp parallel do private(i, j)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          new(i, j, k) = 0.4_dp*old(i, j, k) + 0.1_dp*(old(i - 1, j, k) + old(i + 1, j, k) + old(i, j - 1, k) &
                                                       + old(i, j + 1, k) + old(i, j, k - 1) + old(i, j, k + 1))
        end do
      end do
    end do
  end subroutine

end program
