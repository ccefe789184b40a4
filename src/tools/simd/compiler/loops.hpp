// Reads from a loop's code what the advice needs to know of it.
#pragma once

#include "places.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace suri_simd {

/// Leaves `Loop::parent` to the caller.
Loop describe_loop(llvm::Loop const& loop, llvm::LoopInfo const& loops, Places const& places);

} // namespace suri_simd
