! Fills arrays with repeatable numbers, and prints a digest of their bits.
module checks
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  integer(int64) :: state = 1

contains

  real(dp) function random()
    state = modulo(state*48271_int64, 2147483647_int64)
    random = real(state, dp)/2.0_dp**30 - 1
  end function

  function noise(count) result(values)
    integer, intent(in) :: count
    real(dp) :: values(count)
    integer :: n
    do n = 1, count
      values(n) = random()
    end do
  end function

  subroutine show(name, values)
    character(*), intent(in) :: name
    real(dp), intent(in) :: values(:)
    integer(int64) :: digest
    integer :: n
    digest = 0
    do n = 1, size(values)
      ! Adding zero gives both zeros the same bits.
      digest = ieor(ishftc(digest, 7), transfer(values(n) + 0, digest))
    end do
    print '(a, 1x, z16.16)', name, digest
  end subroutine

  ! A sum is added up in another order, so the test compares its line only to nine digits.
  subroutine show_sum(name, value)
    character(*), intent(in) :: name
    real(dp), intent(in) :: value
    print '(a, " sum ", es24.16)', name, value
  end subroutine

end module
