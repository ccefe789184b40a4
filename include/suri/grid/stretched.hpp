// Axes whose cells differ in width.
#pragma once

#include <suri/core/opaque.hpp>
#include <suri/core/shared.hpp>
#include <suri/grid/axis.hpp>

#include <concepts>
#include <vector>

namespace suri {
namespace detail {

/// Lists the coordinates of an axis's faces and centres in turn, from the low wall to the high one.
using Places = Shared<std::vector<double>>;

/// Describes an axis of either kind. `places` is null if the cells are equal.
struct AxisLayout {
    stencil::Axis axis;
    Places places{};
};

/// Returns the places of the axis with equal cells. Throws if the axis is not valid.
std::vector<double> equal_places(stencil::Axis const& axis);

/// These throw unless the places increase.
AxisLayout mapped_axis(stencil::Axis const& axis, std::vector<double> const& places);
AxisLayout listed_axis(stencil::Axis const& axis, std::vector<double> const& faces, std::vector<double> const& centres);

} // namespace detail

namespace stencil {

/// `stretched` makes this axis, and `make_grid` takes it in place of an `Axis`.
class StretchedAxis : public detail::Opaque<detail::AxisLayout> {
public:
    using Opaque::Opaque;
};

/// Moves each face and each centre of the axis from its coordinate `s` to `map(s)`. Throws unless the map increases.
template <std::invocable<double> Map>
StretchedAxis stretched(Axis const& axis, Map map) {
    auto places = detail::equal_places(axis);
    for (double& place : places)
        place = static_cast<double>(map(place));
    return StretchedAxis(detail::mapped_axis(axis, places));
}

/// Makes an axis with these faces, both ends included. Unless `centres` are given, they lie midway between the faces.
/// `axis` gives only the number of cells, and whether the axis is periodic.
inline StretchedAxis stretched(Axis const& axis, std::vector<double> const& faces,
                               std::vector<double> const& centres = {}) {
    return StretchedAxis(detail::listed_axis(axis, faces, centres));
}

/// Makes an axis between two walls, with these faces.
inline StretchedAxis stretched(std::vector<double> const& faces) {
    return stretched(Axis{.cells = static_cast<Index>(faces.size()) - 1}, faces);
}

template <class A>
concept AnyAxis = std::same_as<A, Axis> || std::same_as<A, StretchedAxis>;

} // namespace stencil

namespace detail {

inline AxisLayout layout_of(stencil::Axis const& axis) {
    return {axis};
}

inline AxisLayout layout_of(stencil::StretchedAxis const& axis) {
    return state_of(axis);
}

/// This has a bit for each of the axes that is stretched.
template <class... Axes>
inline constexpr int stretched_among = 0;
template <class First, class... Rest>
inline constexpr int stretched_among<First, Rest...> =
    (std::same_as<First, stencil::StretchedAxis> ? 1 : 0) + 2 * stretched_among<Rest...>;

} // namespace detail
} // namespace suri
