// Says which of LLVM's instructions count as floating-point operations, and what they cost.
#pragma once

#include "../program.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace suri_simd {

/// Returns the operations in it: none, one, or the product and the sum of a fused multiply-add. Their places and blocks
/// are left to the caller. Signs, absolute values, conversions and most comparisons are no operations.
std::vector<Instruction> arithmetic_of(llvm::Instruction const& instruction, llvm::LoopInfo const& loops);

} // namespace suri_simd
