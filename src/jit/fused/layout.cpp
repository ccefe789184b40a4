// Shares a pass's values between registers and shared memory, and estimates what the kernel will cost.
#include "layout.hpp"

#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <cstdlib>

namespace suri::detail::jit {
namespace {

/// A tile never needs a rim beyond the points that exist.
void choose_block(OverlappedTiling& tiling, Pass const& pass, stencil::Tiles const& tiles) {
    auto const& grid = *pass.plan.grid;
    tiling.tile = tiling.threads = tiling.patch = Vec<3>::all(1);
    tiling.patch[pass.march_axis - 1] = tiles.elements;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        tiling.tile[axis] = tile_along(grid, tiles, axis);
        Index const section =
            lesser(tiling.tile[axis] + pass.rim.below[axis] + pass.rim.above[axis], pass.domain.extents()[axis]);
        if (axis != pass.march_axis)
            tiling.threads[axis] = ceil_div(section, tiling.patch[axis]);
    }
}

/// Adds a ring whose planes have room for `elements` of each thread, and for reads of threads that do not exist.
Ring add_ring(PassLayout& layout, Index planes, Index elements, Index padding, Index element_bytes) {
    Index& plane_bytes = layout.ring_groups[planes].second;
    Ring const ring{planes, plane_bytes + round_up(padding * element_bytes, 8)};
    plane_bytes = round_up(ring.start + (elements * product(layout.tiling.threads) + padding) * element_bytes, 8);
    return ring;
}

/// Decides where a value lies, and returns how many of its points a thread reads from other threads in a round.
Index place_value(PassLayout& layout, ValueId id, bool has_async_loads) {
    auto const& value = layout.pass.values[id];
    auto& placed = layout.values[id];
    Index const bytes = value.field->element_bytes;
    std::set<std::array<Index, 3>> from_others;
    Index youngest = overflow;
    Index oldest = 0;
    Index padding = 0;
    for (auto const& [lag, offset] : value.uses) {
        for (Index element = 0; element < layout.elements(); ++element) {
            auto const [age, its_element, thread] = layout.locate(id, lag, offset, element);
            if (thread == 0) {
                placed.oldest = greater(placed.oldest, age);
                continue;
            }
            from_others.insert({age, its_element, thread});
            placed.published.insert(its_element);
            youngest = lesser(youngest, age);
            oldest = greater(oldest, age);
            padding = greater(padding, std::abs(thread));
        }
    }
    if (!placed.published.empty()) {
        placed.published_age = youngest - 1;
        placed.oldest = greater(placed.oldest, placed.published_age);
        placed.ring = add_ring(layout, oldest - placed.published_age + 1, std::ssize(placed.published), padding, bytes);
    }
    if (value.is_loaded && !value.uses.empty()) {
        bool const is_async = has_async_loads && bytes >= 4; // No asynchronous copy is smaller.
        placed.ahead = is_async ? 2 : 1;
        if (is_async)
            placed.arrivals = add_ring(layout, placed.ahead + 1, layout.elements(), 0, bytes);
    }
    return std::ssize(from_others);
}

} // namespace

Index tile_along(GridState const& grid, stencil::Tiles const& tiles, int axis) {
    Index const given = size_of(clipped_to_grid(grid, tiles))[axis];
    return given == 0 ? grid.axes[axis].cells + 1 : given;
}

PassLayout::PassLayout(Pass const& of, stencil::Tiles const& tiles, GpuDescription const& gpu)
    : pass(of), patch_axis(of.march_axis - 1),
      tiling{.march_axis = of.march_axis, .rim = of.rim, .domain = of.domain, .inner = of.inner},
      values(of.values.count()) {
    choose_block(tiling, pass, tiles);
    tiling.needs.resize(pass.plan.fields.size());

    // These figures are for addresses, bounds and the loop, as counted in code for sm_90.
    constexpr Index spare_registers = 32;
    constexpr Index round_instructions = 25;
    constexpr Index memory_instructions = 3;
    constexpr Index wall_instructions = 2;
    Index registers = spare_registers;
    Index instructions = round_instructions;
    Index at_sides = 0;
    Index in_general = 0;
    for (int number = 0; number < values.count(); ++number) {
        auto const& value = pass.values[ValueId{number}];
        auto const& placed = values[ValueId{number}];
        Index const bytes = value.field->element_bytes;
        Index const from_others = place_value(*this, ValueId{number}, !gpu.architecture.starts_with("gfx"));
        Index const accesses =
            from_others + std::ssize(placed.published) + (placed.arrivals.planes > 0 ? 2 * elements() : 0);
        Index const held = elements() * ceil_div(bytes, Index{4}) *
                           (placed.oldest + (placed.ahead > 0 && placed.arrivals.planes == 0 ? 1 : 0));
        Index const moved = placed.ahead > 0 || value.result_of != nullptr ? elements() : 0;
        (value.is_loaded ? tiling.loaded_bytes : tiling.stored_bytes) += moved * bytes;
        tiling.shared_traffic += accesses * greater(bytes, 4);
        registers += held;
        instructions += accesses + moved * memory_instructions;
        at_sides += moved * memory_instructions;
        in_general += held;
        ahead = greater(ahead, placed.ahead);
        if (!value.is_loaded || placed.ahead > 0)
            first_round = lesser(first_round, value.lag - value.need.below[pass.march_axis] - placed.ahead);
        if (value.is_loaded)
            tiling.needs[static_cast<std::size_t>(
                std::ranges::find(pass.plan.fields, value.field, &PlannedField::field) - pass.plan.fields.begin())] =
                value.need;
    }
    for (auto& [planes, group] : ring_groups)
        group.first = std::exchange(tiling.shared_bytes, tiling.shared_bytes + planes * group.second);

    for (auto const& call : pass.calls) {
        auto const& stage = pass.stage_of(call);
        instructions += elements() * stage.operations;
        tiling.double_operations += stage.arithmetic.in_float ? 0 : elements() * stage.operations;
        for (auto const& read : stage.reads)
            for (auto const& near_wall : read.cases)
                for (Index element = 0; element < elements(); ++element)
                    if (can_meet(near_wall, element))
                        (near_wall.point[pass.march_axis] == WallCase::anywhere ? at_sides : in_general) +=
                            wall_instructions;
    }
    tiling.extra_rounds = pass.lag - first_round;
    tiling.planes_in_work = pass.lag + ahead + 1;
    tiling.estimated_registers = registers + 4 * elements();
    tiling.cost = {.registers = tiling.estimated_registers,
                   .inner_instructions = static_cast<double>(instructions),
                   .side_instructions = static_cast<double>(instructions + at_sides),
                   .general_instructions = static_cast<double>(instructions + at_sides + in_general)};
}

bool PassLayout::can_meet(WallCase const& near_wall, Index element) const {
    Index const point = near_wall.point[patch_axis];
    return point == WallCase::anywhere || tiling.tile[patch_axis] % elements() != 0 || point % elements() == element;
}

Holder PassLayout::locate(ValueId value, Index lag, Vec<3> const& offset, Index element) const {
    Index const place = element + offset[patch_axis];
    Index const within = (place % elements() + elements()) % elements();
    Index const patches = (place - within) / elements();
    Index const thread = patch_axis == 0 ? patches : offset[0] + patches * tiling.threads[0];
    // In a narrow block, two offsets can cancel. Such a point lies outside the block, so any value will do.
    return {lag - offset[pass.march_axis] - pass.values[value].lag, within, thread};
}

} // namespace suri::detail::jit
