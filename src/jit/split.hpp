// Cutting a stage into pieces.
#pragma once

#include "order.hpp"

namespace suri::detail::jit {

using Sections = std::vector<Section>;

/// Orders pieces that have their outputs and stores. Outputs that are written in place move to the last piece, and
/// what nothing loads is not stored.
Sections complete(Problem const& problem, Sections sections);

/// One piece, in order.
Section unsplit(Problem const& problem);

/// Cuts a piece that is in order after each of these counts of steps. What lives across a cut is stored.
Sections cut(Problem const& problem, Section const& section, std::vector<std::size_t> const& ends);

Sections random_sections(Problem const& problem, std::uint64_t seed);

/// Their outputs and stores, for the cache.
std::string to_text(Sections const& sections);
Sections from_text(std::string const& text);

Sections split_for_cpu(Problem const& problem, Options const& options);

/// Where each stored node lies among a point's values. A place is used again once no later piece loads it.
struct Scratch {
    Scratch(Problem const& problem, Sections const& sections);

    Table<int> place;
    int size = 0;
};

} // namespace suri::detail::jit
