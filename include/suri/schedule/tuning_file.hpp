// The winners of earlier tunings. Each is a line that carries its own checksum, so no damage makes a wrong one count.
#pragma once

#include <suri/schedule/batch.hpp>

#include <optional>

namespace suri::detail {

/// Tells steps, grids and machines apart.
std::uint64_t tuning_key(Plan const& plan, int limit);

/// The last sound entry for the key. A file that cannot be read has none.
std::optional<stencil::Tiles> read_tuning(std::string const& path, std::uint64_t key);

/// Appends an entry, if it can.
void write_tuning(std::string const& path, std::uint64_t key, stencil::Tiles const& tiles);

} // namespace suri::detail
