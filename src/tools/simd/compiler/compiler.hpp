// Turns the program's bitcode into a description of it, and into code that reports what it does.
#pragma once

#include "../program.hpp"

#include <filesystem>

namespace suri_simd {

struct Bitcode {
    std::filesystem::path file;
    bool is_in_library = false; ///< so that it is linked only if something needs it
};

/// Links the inputs, and writes the instrumented program to `output`. Code in `system_folders` is reported at the place
/// in the user's code that leads to it.
Program instrument(std::vector<Bitcode> const& inputs, std::vector<std::string> const& system_folders,
                   std::filesystem::path const& output);

} // namespace suri_simd
