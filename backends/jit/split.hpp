// Cutting a stage into pieces.
#pragma once

#include "order.hpp"

namespace suri::detail::jit {

using Pieces = std::vector<Piece>;

/// Orders pieces that have their outputs and stores. Outputs that are written in place move to the last piece, and
/// what nothing loads is not stored.
Pieces complete(Problem const& problem, Pieces pieces);

/// One piece, in order.
Piece unsplit(Problem const& problem);

/// Cuts a piece that is in order after each of these counts of steps. What lives across a cut is stored.
Pieces cut(Problem const& problem, Piece const& piece, std::vector<std::size_t> const& ends);

Pieces random_pieces(Problem const& problem, std::uint64_t seed);

/// Their outputs and stores, for the cache.
std::string to_text(Pieces const& pieces);
Pieces from_text(std::string const& text);

Pieces split_for_cpu(Problem const& problem, Options const& options);

/// Where each stored node lies among a point's values. A place is used again once no later piece loads it.
struct Scratch {
    Scratch(Problem const& problem, Pieces const& pieces);

    Table<int> place;
    int size = 0;
};

} // namespace suri::detail::jit
