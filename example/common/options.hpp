#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace example {

/// An example's name and defaults.
struct About {
    char const* name;
    char const* description;
    char const* unit; ///< what the size counts
    std::int64_t size;
    std::int64_t steps;
    bool draws = false;
    char const* reference = nullptr; ///< what `--reference` runs, if the example has that
    std::int64_t reference_size = 0;
    std::int64_t reference_steps = 0;
};

struct Options {
    std::int64_t size = 0;
    std::int64_t steps = 0;
    std::string output;     ///< a PNG file that can be written, or empty
    std::string timeline{}; ///< a file, or empty
    std::string backend;
    bool json = false;
    bool reference = false;
};

/// Calls `body` with the command line's options, and returns the exit code: 2 for a bad option, 1 if `body` throws.
/// The first of the backends is the default.
int with_options(int argc, char** argv, About const& about, std::vector<std::string> const& backends,
                 std::function<void(Options const&)> const& body);

} // namespace example
