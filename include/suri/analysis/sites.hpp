// Plain data that describes the sites at which a wall's, a source's or a scalar's functor is evaluated, and the
// functor's arguments.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/geometry.hpp>

namespace suri::detail {

/// Describes one argument of such a functor. If `data` is null, the argument is `number`. A read beyond `points` wraps
/// round on a periodic axis, and is clamped to the last point on any other.
struct SiteArgument {
    void* data = nullptr;
    double number = 0;
    ElementType type = ElementType::float64;
    bool has_halo[3]{}; ///< Along these periodic axes, the halo holds other ranks' points, so reads do not wrap.
    Vec<3> pitches{};
    Box<3> points{{}, {1, 1, 1}};
};

struct Sites {
    Box<3> box{{}, {1, 1, 1}};
    Geometry geometry{};
    bool on_faces[3]{};
    /// If this is not null, the site with index i along x lies at `positions[i]`, and the geometry is not used.
    Vec<3, double> const* positions = nullptr;
    Index step_number = 0;
};

/// A GPU kernel's arguments have room for this many `SiteArgument`s.
inline constexpr int max_formula_slots = 32;

} // namespace suri::detail
