// The portability layer with aligned vectors like CUDA's `float4`.
#pragma once

#include <suri/kernel/short_vec.hpp>
#include <suri/suri.hpp>
