// The portability layer with random numbers.
#pragma once

#include <suri/kernel/random.hpp>
#include <suri/suri.hpp>
