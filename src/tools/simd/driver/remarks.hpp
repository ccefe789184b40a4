// Learns from a compiler's remarks which loops it vectorises.
#pragma once

#include "../program.hpp"
#include "files.hpp"
#include "recipe.hpp"

namespace suri_simd {

struct Remarks {
    struct Remark {
        std::string source; ///< This and `file` are the ends of their paths.
        std::string file;
        unsigned line;
        Vectorised vectorised;
    };

    std::vector<Remark> remarks;
    Words notes;
};

/// Compiles each source as the user does.
Remarks ask_compilers(std::vector<Source> const& sources, Scratch const& scratch);

void mark_vectorised(Remarks const& found, std::vector<Loop>& loops);

} // namespace suri_simd
