#pragma once

#include <cstdint>
#include <functional>
#include <limits>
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
    bool is_solver = false;
    char const* reference = nullptr; ///< what `--reference` runs, if the example has that
    std::int64_t reference_size = 0;
    std::int64_t reference_steps = 0;
    char const* file_option = nullptr; ///< one of the example's own, if it has one
    char const* file_help = nullptr;
    bool has_order = false;      ///< whether it takes `--order`
    std::int64_t iterations = 0; ///< of its descent, if it is an inversion
};

/// Paths are empty unless they were given.
struct Options {
    std::int64_t size = 0;
    std::int64_t steps = 0;
    std::int64_t order = 4;
    std::int64_t iterations = 0;
    std::string backend{};
    bool json = false;
    bool reference = false;
    double bandwidth = 0; ///< in GB/s; zero has it measured

    std::string output{}; ///< a PNG file that can be written
    std::string timeline{};
    std::string snapshots{};
    std::string series{};
    std::string file{}; ///< of `About::file_option`
    std::int64_t every = 0;
    double every_time = 0;
    std::int64_t stride = 1;
    std::int64_t compress = 0;

    std::string checkpoint{};
    std::string restart{};
    std::int64_t checkpoint_every = 0;
    double checkpoint_seconds = 600;
    double wall_time = std::numeric_limits<double>::infinity();
};

/// Calls `body` with the options of the command line and its config file, and returns the exit code: 2 for a bad
/// option, 1 if `body` throws or standard output fails. The first of the backends is the default.
int with_options(int argc, char** argv, About const& about, std::vector<std::string> const& backends,
                 std::function<void(Options const&)> const& body);

} // namespace example
