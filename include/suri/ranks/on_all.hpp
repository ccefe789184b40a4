#pragma once

#include <suri/ranks/collective.hpp>

#include <functional>

namespace suri::detail {

/// Runs work that involves no other rank. If it throws on any, all throw the first one's message.
void on_all(Shared<Transport> const& ranks, std::function<void()> const& work);

/// Likewise, but only the root works.
void on_root(Shared<Transport> const& ranks, std::function<void()> const& work);

} // namespace suri::detail
