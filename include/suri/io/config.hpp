#pragma once

#include <suri/ranks/ranks.hpp>

#include <vector>

namespace suri::io {

struct Setting {
    std::string key; ///< as `keys` spells it
    std::string value;
    Index line;
};

/// The `key = value` lines of a text file, in their order. It throws if a key is not among `keys`, where case and the
/// choice of `-` or `_` do not count, or comes twice. All ranks call it, and the root reads.
std::vector<Setting> read_config(std::string const& path, std::vector<std::string> const& keys,
                                 stencil::Ranks const& group = stencil::all_ranks());

} // namespace suri::io
