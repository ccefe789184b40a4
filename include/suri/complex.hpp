// The portability layer with complex numbers.
#pragma once

#include <suri/kernel/complex.hpp>
#include <suri/suri.hpp>
