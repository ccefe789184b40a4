// Spells the names of locations and element types.
#include <suri/grid/names.hpp>

#include <suri/grid/axis.hpp>

namespace suri::detail {

std::string location_name(stencil::Location location, int dimensions) {
    constexpr char const* names[] = {"cell", "face_x", "face_y", "edge_z", "face_z", "edge_y", "edge_x", "node"};
    int const sides = bits_of(location) & 7;
    std::string name = dimensions == 2 && sides == 3 ? "node" : names[sides];
    if (!spans_all(location))
        name += "_along_";
    for (int axis = 0; axis < dimensions && !spans_all(location); ++axis)
        name += spans(location, axis) ? axis_name(axis) : "";
    return name;
}

char const* type_name(ElementType type) {
    constexpr char const* names[] = {"float64", "float32", "int32", "uint8"};
    return names[static_cast<int>(type)];
}

} // namespace suri::detail
