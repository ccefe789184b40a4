// The portability layer with the floating-point types of 16 bits.
#pragma once

#include <suri/kernel/half.hpp>
#include <suri/suri.hpp>
