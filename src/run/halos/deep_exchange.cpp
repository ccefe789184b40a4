// Exchanges the deep halos that a time block needs, once for all of its steps.

#include <suri/run/halos/exchange.hpp>

namespace suri::detail {
namespace {

/// The access covers a full box of offsets, since several steps read corners even if no single stencil does. It leaves
/// out the ghosts at walls, which are filled from the points that arrive.
AccessExtent access_for(FieldState const& field, HaloWidths const& need) {
    auto const& grid = *field.grid;
    AccessExtent access{{{}, grid.cells()}, {{}, Vec<3>::all(1)}};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        if (grid.is_split(axis)) {
            access.offsets.lo[axis] -= need.below[axis];
            access.offsets.hi[axis] += need.above[axis];
        }
        if (!grid.axes[axis].periodic) {
            ++access.region.hi[axis];
            access.clip.lo[axis] = field.owned().lo[axis];
            access.clip.hi[axis] = field.owned().hi[axis];
        }
    }
    return access;
}

} // namespace

DeepExchange::DeepExchange(Kernels const& kernels, Plan const& plan, std::vector<HaloWidths> const& needs) {
    for (std::size_t i = 0; i < plan.fields.size() && plan.grid->ranks; ++i) {
        auto& field = *plan.fields[i].field;
        auto const access = access_for(field, needs[i]);
        if (access.depth() == Vec<3>{})
            continue;
        if (auto found = find_routes(field, {access}); claim_if_stale(field.fresh_halos, found))
            routes.push_back(std::move(found));
    }
    std::vector<Routes const*> stale;
    Index bytes = 0;
    for (auto const& of_field : routes) {
        stale.push_back(&of_field);
        bytes += message_bytes(of_field);
    }
    provide_message_buffers(*plan.grid, bytes);
    if (!stale.empty())
        messages_.emplace(kernels, *plan.grid, stale);
}

} // namespace suri::detail
