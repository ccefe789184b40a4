// Plans time skewing from the buffers that each call reads and writes.
#include <suri/analysis/wall_formula.hpp>
#include <suri/boundary/ghosts.hpp>
#include <suri/grid/storage.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <numeric>

namespace suri::detail {
namespace {

/// Says what a call does with one buffer.
struct Touch {
    enum class Kind : std::uint8_t { reads, changes, overwrites };

    std::size_t buffer;
    Kind kind;
    HaloWidths extent{};
};

/// Lists the calls, following each field's buffers as they swap.
class CallList {
public:
    CallList(Plan const& plan, int steps) : plan_(plan), buffers_(3 * plan.fields.size()), filled_(plan.fields.size()) {
        std::iota(buffers_.begin(), buffers_.end(), std::size_t{0});
        for (int step = 0; step < steps; ++step) {
            for (auto const& planned : plan.stages)
                add(planned);
            calls.back().ends_step = true;
        }
    }

    std::vector<Call> calls;
    std::vector<std::vector<Touch>> touches;

private:
    std::size_t number(FieldState const* field) const {
        return static_cast<std::size_t>(std::ranges::find(plan_.fields, field, &PlannedField::field) -
                                        plan_.fields.begin());
    }

    std::size_t& buffer(FieldState const* field, int which) {
        return buffers_[3 * number(field) + static_cast<std::size_t>(which)];
    }

    void add(PlannedStage const& planned) {
        for (auto const& need : planned.needs) {
            if (!spans_all(need.field->location) || (filled_[number(need.field)] && !need.field->has_formulas()))
                continue;
            filled_[number(need.field)] = true;
            calls.push_back({&planned, &need});
            touches.push_back({{buffer(need.field, 0), Touch::Kind::changes}});
            if (need.field->has_fitted_walls()) // A fitted ghost also follows from points below its anchor.
                touches.back().push_back(
                    {buffer(need.field, 0), Touch::Kind::reads, {max(need.field->fitted_points() - 1, Vec<3>{}), {}}});
        }
        calls.push_back({&planned, nullptr});
        touches.emplace_back();
        auto const& arguments = planned.stage->arguments;
        if (planned.stage->kind == StageState::Kind::rotation)
            rotate_buffers(*planned.stage, [&](FieldState& field) -> auto& { return buffer(&field, 0); });
        else
            for (auto const& argument : arguments)
                if (argument.field && spans_all(argument.field->location))
                    add(*planned.stage, argument);
        for (auto const& output : planned.commits) {
            filled_[number(output.field)] = false;
            std::swap(buffer(output.field, 0), buffer(output.field, output.target));
        }
    }

    void add(StageState const& stage, Argument const& argument) {
        auto const touch = [&](int which, Touch::Kind kind, HaloWidths const& extent = {}) {
            touches.back().push_back({buffer(&*argument.field, which), kind, extent});
        };
        if (!argument.offsets.empty())
            touch(0, Touch::Kind::reads, read_extent_of(stage, argument));
        if (!argument.written)
            return;
        bool const overwrites_all =
            stage.kind == StageState::Kind::stencil && argument.region == argument.field->owned();
        touch(argument.target, overwrites_all || argument.target != 0 ? Touch::Kind::overwrites : Touch::Kind::changes);
        if (argument.evolves || (argument.target != 0 && !overwrites_all))
            touch(0, Touch::Kind::reads);
        if (argument.evolves)
            touch(stage.substep.previous, Touch::Kind::reads);
        if (argument.evolves && stage.substep.reads_carry())
            touch(Substep::carry_buffer, Touch::Kind::reads);
        if (argument.evolves && stage.substep.writes_carry())
            touch(Substep::carry_buffer, Touch::Kind::overwrites);
    }

    Plan const& plan_;
    std::vector<std::size_t> buffers_;
    std::vector<bool> filled_;
};

/// Goes through the calls backwards, since a call must compute what later calls read of its outputs. Returns the halo
/// that is read of each buffer's first contents.
std::vector<HaloWidths> find_growth(CallList& list, std::size_t buffers, Vec<3> const& deep) {
    std::vector<HaloWidths> needs(buffers);
    for (auto index = list.calls.size(); index-- > 0;) {
        auto& growth = list.calls[index].growth;
        for (auto const& touch : list.touches[index])
            if (touch.kind != Touch::Kind::reads)
                growth = wider(growth, needs[touch.buffer]);
        for (auto const& touch : list.touches[index])
            if (touch.kind == Touch::Kind::overwrites)
                needs[touch.buffer] = {};
        for (auto const& [buffer, kind, extent] : list.touches[index])
            if (kind == Touch::Kind::reads)
                needs[buffer] =
                    wider(needs[buffer], {growth.below + extent.below * deep, growth.above + extent.above * deep});
    }
    return needs;
}

/// Goes through the calls forwards. A call must keep behind the calls that write what it reads, and behind those that
/// have yet to read what it overwrites.
void find_lags(CallList& list, std::size_t buffers) {
    std::vector<HaloWidths> written(buffers);
    std::vector<HaloWidths> free(buffers);
    for (std::size_t index = 0; index < list.calls.size(); ++index) {
        auto& lag = list.calls[index].lag;
        for (auto const& [buffer, kind, extent] : list.touches[index])
            lag = wider(lag, kind == Touch::Kind::reads ? HaloWidths{written[buffer].below + extent.below,
                                                                     written[buffer].above + extent.above}
                                                        : wider(written[buffer], free[buffer]));
        lag.below[0] = round_up(lag.below[0], tile_grain);
        lag.above[0] = round_up(lag.above[0], tile_grain);
        for (auto const& [buffer, kind, extent] : list.touches[index]) {
            if (kind == Touch::Kind::reads)
                free[buffer] = wider(free[buffer], {lag.below + extent.above, lag.above + extent.below});
            else
                written[buffer] = lag;
        }
    }
}

/// Says whether a stage, or a wall that it reads, uses the scalar of `except` through any other argument.
bool uses_scalar(PlannedStage const& planned, Argument const& except) {
    auto const among = [&](StageState const& stage) {
        return std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
            return &argument != &except && argument.scalar && argument.scalar->data == except.scalar->data;
        });
    };
    for (auto const& need : planned.needs)
        for (auto const* formula : wall_formulas(*need.field))
            if (among(*formula))
                return true;
    return among(*planned.stage);
}

/// Says whether the values of the field's walls can be worked out before a time block begins.
bool has_early_walls(FieldState const& field) {
    auto const is_late = [](Argument const& argument) {
        return argument.role == Role::field &&
               (!argument.field || spans_all(argument.field->location) || argument.field->has_formulas());
    };
    for (auto const* formula : wall_formulas(field))
        if (!spans_all(field.location) || std::ranges::any_of(formula->arguments, is_late))
            return false;
    return true;
}

/// Sources, receivers and written slabs keep values for each step of a time block. Those values may take half as much
/// memory as a rank's share of the fields, or else a negligible amount. All ranks find the same number.
Index most_steps_for_points(Plan const& plan) {
    constexpr Index negligible_bytes = Index{8} << 20;
    Index fields = 0;
    Index each_step = 0;
    for (auto const& planned : plan.fields)
        fields += product(planned.field->all_points().extents()) / (plan.grid->ranks ? plan.grid->ranks->count : 1) *
                  planned.field->element_bytes * planned.buffers;
    for (auto const& planned : plan.stages) {
        each_step += planned.stage->frozen_bytes;
        for (auto const& output : planned.outputs)
            each_step +=
                planned.stage->writes_profiles ? product(output.field->points()) * output.field->element_bytes : 0;
    }
    return greater(greater(fields / 2, negligible_bytes) / greater(each_step, 1), 1);
}

} // namespace

HaloWidths read_extent_of(StageState const& stage, Argument const& input) {
    auto const& [lo, hi] = input.offsets;
    HaloWidths extent{max(0 - lo, Vec<3>{}), max(hi - 1, Vec<3>{})};
    auto const box = stage.kind == StageState::Kind::stencil ? stage.box : input.region;
    for (int axis = 0; axis < 3 && input.reads_ghosts; ++axis) {
        auto const along = global_axis(*input.field, axis);
        if (along.periodic || input.field->support)
            continue;
        for (Index const point : {box.lo[axis], box.hi[axis] - 1}) {
            for (Index offset = lo[axis]; offset < hi[axis]; ++offset) {
                extent.below[axis] = greater(extent.below[axis], point - along.anchor(point + offset));
                extent.above[axis] = greater(extent.above[axis], along.anchor(point + offset) - point);
            }
        }
    }
    return extent;
}

Vec<3> deepest_halo(Plan const& plan) {
    auto most = Vec<3>::all(overflow);
    for (std::size_t i = 0; i < plan.fields.size() && plan.grid->wraps > 0; ++i)
        if (auto const layout =
                storage_for(*plan.fields[i].field, plan.halo, wider(plan.grid->ghost_widths, plan.ghost_widths)).layout;
            layout.follows_pattern)
            most = min(most, layout.halo);
    return most;
}

std::string obstacle_to_fusing(Plan const& plan) {
    for (auto const& planned : plan.stages)
        for (auto const& argument : planned.stage->arguments)
            if (argument.reads_callers_ghosts)
                return join({"the caller fills the ghosts of \"", argument.field->name, "\""});
    bool const has_stencil = std::ranges::any_of(
        plan.stages, [](PlannedStage const& planned) { return planned.stage->kind == StageState::Kind::stencil; });
    if (plan.grid->is_gpu() && has_stencil)
        return obstacle_to_overlapped_tiling(plan);
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        if (stage.kind == StageState::Kind::opaque)
            return join({"stage \"", stage.name, "\" is opaque"});
        for (auto const& need : planned.needs)
            if (!has_early_walls(*need.field))
                return join(
                    {"a wall of \"", need.field->name, "\" has a functor that reads a field, or belongs to a profile"});
        for (auto const& argument : stage.arguments)
            for (auto const& other : plan.stages)
                if (argument.role == Role::reduction && uses_scalar(other, argument))
                    return join({"stage \"", other.stage->name, "\" needs \"", argument.scalar->name,
                                 "\", which is a reduction over the whole grid"});
    }
    return has_stencil ? "" : "it has no stencil";
}

TimeBlock plan_time_block(Plan const& plan, stencil::Tiles const& tiles) {
    auto const& grid = *plan.grid;

    TimeBlock block{};
    for (int axis = 0; axis < grid.dimensions; ++axis)
        block.deep[axis] = is_deep(grid, tiles, axis) ? 1 : 0;

    CallList list(plan, tiles.steps);
    auto const needs = find_growth(list, 3 * plan.fields.size(), block.deep);
    find_lags(list, needs.size());
    block.calls = std::move(list.calls);
    for (auto const& call : block.calls)
        block.halo = max(block.halo, call.growth.widest() + (call.fill == nullptr ? plan.halo : Vec<3>{}));
    for (std::size_t first = 0; first < needs.size(); first += 3)
        block.halo = max(block.halo, block.needs.emplace_back(needs[first]).widest());
    return block;
}

Vec<3> halo_for(Plan const& plan, stencil::Tiles const& tiles) {
    if (!plan.grid->is_gpu())
        return plan_time_block(plan, tiles).halo;
    auto const rim = plan_overlapped_tiling(plan, tiles).rim.widest();
    auto halo = plan.halo;
    for (int axis = 0; axis < 3; ++axis)
        if (plan.grid->is_split(axis))
            halo[axis] = greater(halo[axis], rim[axis]);
    return halo;
}

stencil::Tiles fit_to_grid(Plan const& plan, stencil::Tiles tiles) {
    auto const& grid = *plan.grid;
    tiles.steps = static_cast<int>(lesser(most_steps_for_points(plan), tiles.steps));
    if (grid.is_gpu()) {
        auto const device = grid.queue->heap().properties;
        return fit_overlapped_tiles(plan, tiles, nearest_description(device), device.max_shared_bytes);
    }
    tiles.x = round_up(lesser(tiles.x, overflow / 4), tile_grain);
    auto const most = deepest_halo(plan);
    auto const fits = [&](TimeBlock const& block) {
        if (std::ranges::any_of(block.calls,
                                [&](Call const& call) { return max(call.growth.widest(), most) != most; }) ||
            std::ranges::any_of(block.needs, [&](HaloWidths const& need) { return max(need.widest(), most) != most; }))
            return false;
        for (int axis = 0; axis < grid.dimensions; ++axis)
            if (block.deep[axis] != 0 && block.halo[axis] > grid.axes[axis].cells)
                return false;
        return true;
    };
    while (tiles.steps > 0 && !fits(plan_time_block(plan, tiles)))
        tiles.steps = tiles.steps * 3 / 4;
    return tiles;
}

Box<3> box_of(GridState const& grid, Call const& call) {
    auto box = grid.own_cells;
    for (int axis = 0; axis < grid.dimensions && !grid.own_cells.empty(); ++axis) {
        Index const cells = grid.axes[axis].cells;
        box.lo[axis] -= call.growth.below[axis];
        box.hi[axis] += call.growth.above[axis];
        if (!grid.axes[axis].periodic) {
            box.lo[axis] = greater(box.lo[axis], 0);
            box.hi[axis] = grid.own_cells.hi[axis] == cells ? cells + 1 : lesser(box.hi[axis], cells + 1);
        }
    }
    return box;
}

Box<3> core_of(GridState const& grid, Call const& call) {
    auto box = box_of(grid, call);
    auto const& [lo, hi] = grid.own_cells;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        if (grid.is_split(axis) && (grid.axes[axis].periodic || lo[axis] > 0))
            box.lo[axis] = lo[axis] + call.lag.below[axis];
        if (grid.is_split(axis) && (grid.axes[axis].periodic || hi[axis] < grid.axes[axis].cells))
            box.hi[axis] = hi[axis] - call.lag.above[axis];
    }
    return box.empty() ? Box<3>{} : box;
}

TileGrid::TileGrid(GridState const& grid, TimeBlock const& block, stencil::Tiles const& tiles)
    : column_axis(column_axis_of(grid, tiles)),
      size(round_up(lesser(tiles.x, overflow / 4), tile_grain), tiles.y, tiles.z) {
    Box<3> all;
    for (auto const& call : block.calls)
        if (auto const box = box_of(grid, call); !box.empty())
            all = hull(all, {box.lo + call.lag.above, box.hi + call.lag.above});
    origin = all.lo;
    origin[0] &= ~(tile_grain - 1);
    auto const extents = max(all.hi - origin, Vec<3>::all(1));
    for (int axis = 0; axis < 3; ++axis)
        size[axis] = size[axis] == 0 || axis >= grid.dimensions ? extents[axis] : lesser(size[axis], extents[axis]);
    counts = ceil_div(extents, size);
}

} // namespace suri::detail
