// The portability layer.
#pragma once

#include <suri/backends.hpp>
#include <suri/core/box.hpp>
#include <suri/core/error.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/kernel/hierarchy.hpp>
#include <suri/kernel/view.hpp>
#include <suri/memory/buffer.hpp>
#include <suri/memory/copy.hpp>
#include <suri/memory/fill.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/simd/math.hpp>
#include <suri/simd/pack.hpp>
