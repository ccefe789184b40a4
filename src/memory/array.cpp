#include <suri/memory/array.hpp>

namespace suri::detail {

void check_element_count(Index count, AnyVec const& extents) {
    check_extents("make_view", extents);
    if (count != product(extents.values))
        fail({"make_view: the container has ", count, " elements, but extents ", extents, " hold ",
              product(extents.values), "; resize it"});
}

} // namespace suri::detail
