// The portability layer with dual numbers.
#pragma once

#include <suri/kernel/dual.hpp>
#include <suri/suri.hpp>
