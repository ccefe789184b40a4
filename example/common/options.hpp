#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace example {

/// An example's name and defaults.
struct About {
    char const* name;
    char const* description;
    std::int64_t size;
    std::int64_t steps;
};

struct Options {
    std::int64_t size = 0; ///< cells per axis
    std::int64_t steps = 0;
    std::string output; ///< a PNG file that can be written, or empty
    bool json = false;
};

/// Calls `body` with the command line's options, and returns the exit code: 2 for a bad option, 1 if `body` throws.
int with_options(int argc, char** argv, About const& about, std::function<void(Options const&)> const& body);

} // namespace example
