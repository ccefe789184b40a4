// The command line.
#pragma once

#include "driver/recipe.hpp"

namespace suri_simd {

extern char const* const usage;

struct Options {
    bool wants_help = false;
    bool wants_json = false;
    bool wants_all = false;
    Recipe recipe;
    Words arguments; ///< for the program
};

Options parse_options(Words const& words);

} // namespace suri_simd
