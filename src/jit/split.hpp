// Cuts a specialised graph into sections, each of which becomes a loop or a kernel in the generated text.
#pragma once

#include "order.hpp"

namespace suri::detail::jit {

using Sections = std::vector<Section>;

/// Orders sections whose outputs and stores are chosen. Outputs that are written in place move to the last section, and
/// a value that nothing loads is not stored.
Sections complete(GraphAnalysis const& analysis, Sections sections);

/// Returns the whole graph as one ordered section.
Section unsplit(GraphAnalysis const& analysis);

/// Cuts an ordered section after each of these counts of nodes. Values that are live across a cut are stored.
Sections cut(GraphAnalysis const& analysis, Section const& section, std::vector<std::size_t> const& ends);

Sections random_sections(GraphAnalysis const& analysis, std::uint64_t seed);

/// These write and read the sections' outputs and stores, for the cache.
std::string to_text(Sections const& sections);
Sections from_text(std::string const& text);

Sections split_for_cpu(GraphAnalysis const& analysis, Options const& options);

/// Says where each stored node lies among a point's values. A place is used again once no later section loads it.
struct Scratch {
    Scratch(GraphAnalysis const& analysis, Sections const& sections);

    NodeTable<int> place;
    int size = 0;
};

} // namespace suri::detail::jit
