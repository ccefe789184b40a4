// The names of locations and element types, as files and messages spell them.
#pragma once

#include <suri/grid/element.hpp>
#include <suri/grid/location.hpp>

#include <string>

namespace suri::detail {

/// Returns "cell", "face_x", "cell_along_xy" and so on.
std::string location_name(stencil::Location location, int dimensions);

char const* type_name(ElementType type);

} // namespace suri::detail
