// The widths of a halo, or of a field's ghosts, on each side of a box.
#pragma once

#include <suri/core/vec.hpp>

namespace suri::detail {

/// Counts the points below and above a box, along each axis.
struct HaloWidths {
    Vec<3> below;
    Vec<3> above;

    static HaloWidths all_round(Vec<3> const& widths) { return {widths, widths}; }

    Vec<3> widest() const { return max(below, above); }
    bool operator==(HaloWidths const&) const = default;
};

inline HaloWidths wider(HaloWidths const& a, HaloWidths const& b) {
    return {max(a.below, b.below), max(a.above, b.above)};
}

} // namespace suri::detail
