// Inserts the code that counts blocks and writes the trace.
#pragma once

#include "describe.hpp"

namespace suri_simd {

void insert_probes(llvm::Module& module, Program const& program, std::vector<Sites> const& functions);

} // namespace suri_simd
