// Writes the report, for a reader and for a program.
#pragma once

#include "finding.hpp"

#include <llvm/Support/raw_ostream.h>

namespace suri_simd {

inline constexpr char const* caveat = "Independence was seen for this input only. Check that it holds for others, and "
                                      "compare the results after each change.";

void write_words(Report const& report, std::size_t most_loops, llvm::raw_ostream& out);

/// Writes one line.
void write_json(Report const& report, llvm::raw_ostream& out);

} // namespace suri_simd
