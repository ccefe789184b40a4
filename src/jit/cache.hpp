// The cache on disk, which keeps compilers' results between runs under a key of all that they were made from.
#pragma once

#include <suri/core/file.hpp>

#include <functional>
#include <string>

namespace suri::detail::jit {

/// Returns what `make` returned for this key in any of this user's processes, or else calls it. If several processes
/// ask at the same time, only one calls it.
std::string cached(std::string const& key, std::function<std::string()> const& make);

/// Prints a line on the standard error, unless this process has already printed `what`, with any cause.
void warn_once(std::string const& what, std::string_view cause);

} // namespace suri::detail::jit
