#pragma once

#include <suri/ranks/ranks.hpp>

#include <vector>

namespace suri::io {

struct Setting {
    std::string key; ///< This is the key as `keys` spells it.
    std::string value;
    Index line;
};

/// Returns the `key = value` lines of a text file, in order. It throws if a key comes twice or is not among `keys`.
/// Keys match whatever their case, and `-` matches `_`. All ranks call it, and the root reads the file.
std::vector<Setting> read_config(std::string const& path, std::vector<std::string> const& keys,
                                 stencil::Ranks const& group = stencil::all_ranks());

} // namespace suri::io
