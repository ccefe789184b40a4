// The portability layer with conversions between views and `mdspan`.
#pragma once

#include <suri/memory/mdspan.hpp>
#include <suri/suri.hpp>
