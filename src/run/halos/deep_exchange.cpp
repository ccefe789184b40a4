#include "exchange.hpp"

namespace suri::detail {
namespace {

/// Whole boxes, since fused steps read corners even if no stencil does. Ghosts are made again from what comes.
AccessExtent reach_for(FieldState const& field, Margin const& need) {
    auto const& grid = *field.grid;
    AccessExtent reach{{{}, grid.cells()}, {{}, Vec<3>::all(1)}};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        if (grid.is_split(axis)) {
            reach.offsets.lo[axis] -= need.below[axis];
            reach.offsets.hi[axis] += need.above[axis];
        }
        if (!grid.axes[axis].periodic) {
            ++reach.region.hi[axis];
            reach.clip.lo[axis] = field.owned().lo[axis];
            reach.clip.hi[axis] = field.owned().hi[axis];
        }
    }
    return reach;
}

} // namespace

DeepExchange::DeepExchange(Kernels const& kernels, Plan const& plan, std::vector<Margin> const& needs) {
    for (std::size_t i = 0; i < plan.fields.size() && plan.grid->ranks; ++i) {
        auto& field = *plan.fields[i].field;
        auto const reach = reach_for(field, needs[i]);
        if (reach.depth() == Vec<3>{})
            continue;
        auto found = find_routes(field, {reach});
        if (serves(field.fresh_halos, found))
            continue;
        mark_fresh(field.fresh_halos, found);
        if (!found.sends.empty() || !found.receives.empty())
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
