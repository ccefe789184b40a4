// The places at which a wall's, a source's or a scalar's functor is evaluated, and its arguments there, as plain data.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/geometry.hpp>

namespace suri::detail {

/// One argument of such a functor. Without `data`, it is a number. A read beyond `points` wraps round on a periodic
/// axis, and stops at the last point on any other.
struct SiteArgument {
    void* data = nullptr;
    double number = 0;
    ElementType type = ElementType::float64;
    bool has_halo[3]{}; ///< Along these periodic axes, other ranks' points are stored beside its own, so reads do not
                        ///< wrap.
    Vec<3> pitches{};
    Box<3> points{{}, {1, 1, 1}};
};

struct Sites {
    Box<3> box{{}, {1, 1, 1}};
    Geometry geometry{};
    bool on_faces[3]{};
    /// If there are positions, a site lies at the one that its index along x names, and not where the geometry says.
    Vec<3, double> const* positions = nullptr;
    Index step_number = 0;
};

/// A GPU kernel's arguments have room for this many `SiteArgument`s.
inline constexpr int max_formula_slots = 32;

} // namespace suri::detail
