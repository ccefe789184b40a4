// Says under which loop and function an instruction is reported.
#pragma once

#include "finding.hpp"

namespace suri_simd {

struct Home {
    std::string function;
    Loop const* loop = nullptr;
    bool is_called = false;
    bool is_in_library = false; ///< so that the user cannot rewrite it
};

Home home_of(Operation const& operation, Program const& program);

} // namespace suri_simd
