real, parameter :: rate = 0.25
