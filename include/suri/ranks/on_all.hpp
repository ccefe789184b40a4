// Runs local work, and shares its failure with all ranks.
#pragma once

#include <suri/ranks/collective.hpp>

#include <functional>

namespace suri::detail {

/// Runs work that involves no other rank. If the work throws on any rank, all ranks throw the message of the lowest
/// such rank.
void on_all(Shared<Transport> const& ranks, std::function<void()> const& work);

/// Does the same as `on_all`, but only the root does the work.
void on_root(Shared<Transport> const& ranks, std::function<void()> const& work);

} // namespace suri::detail
