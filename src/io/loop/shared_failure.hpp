#pragma once

#include "../files/files.hpp"

#include <exception>

namespace suri::detail {

/// Runs work that may make collective calls, and that may throw on some ranks only. Returns a failure either on all
/// ranks or on none. A rank gets its own exception if the user's code threw that, and otherwise an `Error` with the
/// message of the first cause.
std::exception_ptr failure_on_any_rank(Shared<Transport> const& ranks, std::function<void()> const& work);

} // namespace suri::detail
