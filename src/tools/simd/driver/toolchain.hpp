// The compilers of the LLVM that suri-simd was built with.
#pragma once

#include "recipe.hpp"

namespace suri_simd {

/// Throws if it is not installed.
std::string llvm_compiler(Language language);

/// What a program that flang has compiled must be linked with.
Words fortran_libraries();

struct Outcome {
    bool has_succeeded;
    std::string text;
};

Outcome run_tool(Words const& command, std::filesystem::path const& folder, std::filesystem::path const& log);

} // namespace suri_simd
