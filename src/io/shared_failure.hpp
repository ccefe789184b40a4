#pragma once

#include "files.hpp"

#include <exception>

namespace suri::detail {

/// Runs work that may make collective calls, and that may throw on some ranks only. Returns a failure on all ranks, or
/// on none: this rank's own if the program has thrown it, and otherwise an `Error` with the first cause's message.
std::exception_ptr failure_on_any_rank(Shared<Transport> const& ranks, std::function<void()> const& work);

} // namespace suri::detail
