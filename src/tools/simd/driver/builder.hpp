// Runs the compilers: LLVM's, for the instrumented program, and the user's, to learn what it vectorises.
#pragma once

#include "../program.hpp"
#include "files.hpp"
#include "recipe.hpp"

namespace suri_simd {

struct Built {
    Program program;
    std::filesystem::path executable;
    Words notes;
};

Built build(Recipe const& recipe, Scratch const& scratch);

} // namespace suri_simd
