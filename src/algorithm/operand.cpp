#include <suri/algorithm/operand.hpp>

namespace suri::detail {

void check_same_extents(char const* call, AnyVec const& first, AnyVec const& other) {
    if (first.rank != other.rank || first.values != other.values)
        fail({call, ": one array has extents ", first, ", but another has ", other,
              "; give all the same, with subview if need be"});
}

} // namespace suri::detail
