// Brings the program into a form in which values live in registers, and the arithmetic is still as it was written.
#pragma once

#include "compiler.hpp"
#include "places.hpp"

#include <llvm/IR/Module.h>

namespace suri_simd {

std::unique_ptr<llvm::Module> link_modules(llvm::LLVMContext& context, std::vector<Bitcode> const& inputs);

/// Without this, an accessor or a complex product would hide from a loop what the loop does.
void inline_calls(llvm::Module& module, Places const& places);

bool is_traced(llvm::Function const& function);

/// Whether it calls a function such as `sincos`, whose pointers all take results of its first argument's type.
bool writes_results(llvm::CallBase const& call);

/// Whether it calls a library's function of numbers alone, such as `exp`.
bool is_mathematical(llvm::CallBase const& call);

/// Whether it is a call that can run the program's own code, or end the program.
bool transfers_control(llvm::Instruction const& instruction);

/// Whether it is a call of a function that may be traced, and so takes its arguments and sends its result.
bool may_be_traced(llvm::Instruction const& instruction);

/// Ends a block after each call that transfers control, and keeps the blocks short enough for a record of the trace.
void split_blocks(llvm::Function& function);

} // namespace suri_simd
