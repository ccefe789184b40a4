// Checks the faces and centres of a stretched axis.
#include <suri/core/error.hpp>
#include <suri/grid/geometry.hpp>
#include <suri/grid/stretched.hpp>
#include <suri/ranks/collective.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

std::string name_of_place(std::size_t place) {
    return join({place % 2 == 0 ? "face " : "the centre of cell ", static_cast<Index>(place / 2)});
}

/// `describe(place)` says where a place comes from.
AxisLayout checked_axis(stencil::Axis axis, std::vector<double> const& places, char const* subject,
                        auto const& describe) {
    for (std::size_t place = 0; place < places.size(); ++place) {
        if (!std::isfinite(places[place]))
            fail({"stretched: ", describe(place), " lies at ", places[place], "; every coordinate must be finite"});
        if (place > 0 && places[place] <= places[place - 1])
            fail({"stretched: ", subject, " must increase, but ", describe(place - 1), " lies at ",
                  exactly(places[place - 1]), " and ", describe(place), " at ", exactly(places[place])});
    }
    axis.origin = places.front();
    axis.length = places.back() - places.front();
    return {axis, Places(std::in_place, places)};
}

} // namespace

std::vector<double> equal_places(stencil::Axis const& axis) {
    if (axis.cells < 1 || axis.cells > overflow / 64)
        fail({"stretched: the axis has ", axis.cells, " cells; give it 1 or more"});
    if (!std::isfinite(axis.origin + axis.length) || axis.length <= 0)
        fail({"stretched: the axis has length ", axis.length, " and origin ", axis.origin,
              "; both must be finite, and the length above 0"});
    auto places = within_memory({"the coordinates of ", axis.cells, " cells"},
                                [&] { return std::vector<double>(static_cast<std::size_t>(2 * axis.cells + 1)); });
    // The ends are exact, since a map may be undefined beyond them.
    for (double half_cells = 0; double& place : places)
        place = axis.origin + axis.length * (half_cells++ / static_cast<double>(2 * axis.cells));
    return places;
}

AxisLayout mapped_axis(stencil::Axis const& axis, std::vector<double> const& places) {
    return checked_axis(axis, places, "the map", [&](std::size_t place) {
        return join({name_of_place(place), " (s = ", equal_places(axis)[place], ")"});
    });
}

AxisLayout listed_axis(stencil::Axis const& axis, std::vector<double> const& faces,
                       std::vector<double> const& centres) {
    if (faces.size() < 2 || std::ssize(faces) - 1 != axis.cells)
        fail({"stretched: ", std::ssize(faces), " faces for ", greater(axis.cells, 0),
              " cells; give one more face than cells, and at least 2"});
    if (!centres.empty() && std::ssize(centres) != axis.cells)
        fail({"stretched: ", std::ssize(centres), " centres for ", axis.cells, " cells; give one for each, or none"});
    std::vector<double> places;
    for (std::size_t face = 0; face < faces.size(); ++face) {
        if (!std::isfinite(faces[face]))
            fail({"stretched: ", name_of_place(2 * face), " lies at ", faces[face],
                  "; every coordinate must be finite"});
        if (face > 0 && faces[face] <= faces[face - 1])
            fail({"stretched: the faces must increase, but ", name_of_place(2 * face - 2), " lies at ",
                  exactly(faces[face - 1]), " and ", name_of_place(2 * face), " at ", exactly(faces[face])});
        if (face > 0)
            places.push_back(centres.empty() ? faces[face - 1] / 2 + faces[face] / 2 : centres[face - 1]);
        places.push_back(faces[face]);
    }
    return checked_axis(axis, places, "the faces and centres", name_of_place);
}

double AxisGeometry::cells_at(double x) const {
    if (places == nullptr)
        return (x - origin) / spacing;
    double const* const above = std::upper_bound(places + 1, places + 2 * cells, x);
    return (static_cast<double>(above - 1 - places) + (x - above[-1]) / (above[0] - above[-1])) / 2;
}

double AxisGeometry::width(Index index, bool on_face) const {
    return places == nullptr
               ? spacing
               : coordinate(on_face ? index : index + 1, !on_face) - coordinate(on_face ? index - 1 : index, !on_face);
}

double AxisGeometry::narrowest() const {
    double least = width(0, false);
    for (Index cell = 1; cell < cells && places != nullptr; ++cell)
        least = lesser(least, width(cell, false));
    return least;
}

} // namespace suri::detail
