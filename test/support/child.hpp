#pragma once

#include <functional>
#include <string>

namespace test {

struct Ending {
    int signal;         ///< 0 if it exited
    std::string output; ///< standard output and error
};

/// Runs `action` in a copy of this process.
Ending in_child_process(std::function<void()> const& action);

} // namespace test
