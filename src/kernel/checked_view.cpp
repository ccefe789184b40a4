#include <suri/kernel/checked_view.hpp>

namespace suri::detail {

void fail_out_of_range(void const* data, AnyVec const& position, AnyVec const& extents) {
    OutOfRange error(join({"position ", position, " is outside a view of extents ", extents}));
    error.data = data;
    throw error; // NOLINT(misc-throw-by-value-catch-by-reference): its member is set first
}

} // namespace suri::detail
