// Results on disk, under all that they were made from.
#pragma once

#include <suri/core/file.hpp>

#include <functional>
#include <string>

namespace suri::detail::jit {

/// What `make` returned for this key before, in any of this user's processes, or else what it returns now. Of processes
/// that ask at the same time, one calls it.
std::string cached(std::string const& key, std::function<std::string()> const& make);

/// Prints a line on the standard error, unless this process has already said `what`, for any cause.
void say_once(std::string const& what, std::string_view cause);

} // namespace suri::detail::jit
