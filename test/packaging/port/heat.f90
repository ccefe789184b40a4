program heat
  implicit none
  include 'rate.inc'
  real :: old(0:21, 0:21), new(20, 20)
  old = 0
  old(5, 5) = 8
  new = old(1:20, 1:20) + rate*(old(2:, 1:20) + old(:19, 1:20) - 2*old(1:20, 1:20))
  print '(f5.2)', new(4, 5)
end program
