#include <suri/algorithm/operand.hpp>

namespace suri::detail {

void check_same_extents(char const* call, AnyVec const& first, AnyVec const& other) {
    if (first.rank != other.rank || first.values != other.values)
        fail({call, ": one array has extents ", first, ", but another has ", other,
              "; give all the same, with subview if need be"});
}

void check_room(char const* call, char const* name, Index size, Index needed) {
    if (size < needed)
        fail({call, ": the result has ", needed, " elements, but ", name, " has room for ", size,
              "; make it as large as the input"});
}

} // namespace suri::detail
