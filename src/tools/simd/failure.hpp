#pragma once

#include <stdexcept>

namespace suri_simd {

/// Ends the tool with a message for its user.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The command line is wrong.
struct Misuse : Failure {
    using Failure::Failure;
};

} // namespace suri_simd
