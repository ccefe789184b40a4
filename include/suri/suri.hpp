// The portability layer. Algorithms, complex numbers and random numbers have separate headers, to keep this one quick
// to compile.
#pragma once

#include <suri/backends.hpp>
#include <suri/core/box.hpp>
#include <suri/core/error.hpp>
#include <suri/core/float_mode.hpp>
#include <suri/kernel/atomic.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/kernel/constant.hpp>
#include <suri/kernel/debug.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/kernel/hierarchy.hpp>
#include <suri/kernel/logical_threads.hpp>
#include <suri/kernel/math.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>
#include <suri/kernel/view.hpp>
#include <suri/kernel/warp.hpp>
#include <suri/memory/buffer.hpp>
#include <suri/memory/constant.hpp>
#include <suri/memory/copy.hpp>
#include <suri/memory/fill.hpp>
#include <suri/memory/pool.hpp>
#include <suri/runtime/event.hpp>
#include <suri/runtime/host_task.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/runtime/profiler.hpp>
#include <suri/runtime/tune.hpp>
#include <suri/simd/math.hpp>
#include <suri/simd/pack.hpp>
