#include <suri/kernel/checked_view.hpp>

namespace suri::detail {

void fail_out_of_range(AnyVec const& position, AnyVec const& extents) {
    fail({"position ", position, " is outside a view of extents ", extents});
}

} // namespace suri::detail
