// Turns a plan into an `OverlappedProgram`, and fits its tiles to the device.
#include <suri/boundary/ghosts.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <bit>

namespace suri::detail {
namespace {

using Program = OverlappedProgram;
using Corner = Program::Place;

constexpr int far = 1 << 30;

/// Each result of a call is a value of its own, so no call overwrites what another has yet to read.
class CallValues {
public:
    CallValues(Plan const& plan, OverlappedTiling& tiling) : plan_(plan), tiling_(tiling), program_(tiling.program) {
        for (auto const& planned : plan.fields) {
            if (spans_all(planned.field->location)) {
                auto const number = tiling.fields.size();
                program_.fields[number].type = planned.field->type;
                program_.fields[number].ring = static_cast<std::uint8_t>(number);
                tiling.fields.push_back(planned.field);
                latest_.push_back(number);
                values_.push_back({number});
            }
        }
        program_.field_count = static_cast<int>(values_.size());
    }

    /// Adds the next call, which keeps one plane behind the highest plane that it reads. Returns whether the program
    /// can hold the call.
    bool add(int stage_number, int step) {
        auto const& stage = *plan_.stages[static_cast<std::size_t>(stage_number)].stage;
        if (program_.call_count == Program::max_calls)
            return false;
        auto& call = program_.calls[program_.call_count++] = {stage_number, step};
        auto& reads = reads_.emplace_back();
        for_fields(stage, call, [&](Argument const& argument, Program::Slot& slot) {
            slot.field =
                static_cast<std::uint8_t>(std::ranges::find(tiling_.fields, &*argument.field) - tiling_.fields.begin());
            slot.reads = static_cast<std::uint8_t>(latest_[slot.field]);
            slot.is_partial = argument.written && argument.region != argument.field->owned();
            if (!argument.offsets.empty() || slot.is_partial)
                reads.emplace_back(slot.reads,
                                   argument.offsets.empty() ? HaloWidths{} : read_extent_of(stage, argument));
        });
        for (auto const& [value, extent] : reads)
            call.lag = greater(call.lag, values_[value].lag + static_cast<int>(extent.above[column_axis_]) + 1);
        for (auto const& [value, extent] : reads)
            values_[value].planes =
                greater(values_[value].planes,
                        call.lag + static_cast<int>(extent.below[column_axis_]) - values_[value].lag + 1);
        for_fields(stage, call, [&](Argument const& argument, Program::Slot& slot) {
            if (argument.written) {
                slot.writes = static_cast<std::uint8_t>(latest_[slot.field] = values_.size());
                values_.push_back({slot.field, call.lag});
            }
        });
        program_.lag = greater(program_.lag, call.lag);
        return values_.size() <= Program::max_rings;
    }

    /// Goes through the calls backwards, since a call must compute what later calls read of its results.
    void find_growth() {
        HaloWidths redundant_halo;
        for (int number = program_.call_count; number-- > 0;) {
            auto& call = program_.calls[number];
            HaloWidths growth;
            for_fields(*plan_.stages[static_cast<std::size_t>(call.stage)].stage, call,
                       [&](Argument const& argument, Program::Slot& slot) {
                           slot.is_last = argument.written && latest_[slot.field] == slot.writes;
                           growth = argument.written ? wider(growth, values_[slot.writes].need) : growth;
                       });
            call.below = Corner(growth.below);
            call.above = Corner(growth.above);
            redundant_halo = wider(redundant_halo, growth);
            for (auto const& [value, extent] : reads_[static_cast<std::size_t>(number)]) {
                auto& need = values_[value].need;
                need = wider(need, {growth.below + extent.below, growth.above + extent.above});
                redundant_halo = wider(redundant_halo, need);
            }
        }
        program_.below = Corner(redundant_halo.below);
        program_.above = Corner(redundant_halo.above);
        for (std::size_t next = 0; auto const& planned : plan_.fields)
            tiling_.needs.push_back(spans_all(planned.field->location) ? values_[next++].need : HaloWidths{});
    }

    void lay_out_rings() {
        for (std::size_t value = 0; value < values_.size(); ++value) {
            auto const planes =
                values_[value].planes == 0 ? 0 : std::bit_ceil(static_cast<unsigned>(values_[value].planes));
            program_.rings[value] = {static_cast<int>(lesser(tiling_.shared_bytes, far)), static_cast<int>(planes)};
            tiling_.shared_bytes +=
                round_up(Index{planes} * program_.plane * tiling_.fields[values_[value].field]->element_bytes, 8);
        }
    }

private:
    struct Value {
        std::size_t field;
        int lag = 0;
        int planes = 0;
        HaloWidths need{};
    };

    static void for_fields(StageState const& stage, Program::Call& call, auto const& use) {
        for (std::size_t slot = 0; slot < stage.arguments.size(); ++slot)
            if (auto const& argument = stage.arguments[slot]; argument.field && spans_all(argument.field->location))
                use(argument, call.by_slot[slot]);
    }

    Plan const& plan_;
    OverlappedTiling& tiling_;
    Program& program_;
    int column_axis_ = plan_.grid->dimensions - 1;
    std::vector<Value> values_;
    std::vector<std::size_t> latest_; ///< This is the latest value of each field.
    std::vector<std::vector<std::pair<std::size_t, HaloWidths>>> reads_;
};

Program::Axis describe_axis(GhostAxis const& along) {
    if (along.periodic)
        return {-far, far, {}};
    return {
        static_cast<int>(along.first), static_cast<int>(along.last), {along.rule<int>(false), along.rule<int>(true)}};
}

void describe_grid(Plan const& plan, Program& program) {
    auto const& grid = *plan.grid;
    for (int axis = 0; axis < 3; ++axis) {
        bool const periodic = grid.axes[axis].periodic;
        auto const cells = static_cast<int>(grid.axes[axis].cells);
        auto const halo = static_cast<int>(plan.halo[axis]);
        bool const has_faces = std::ranges::any_of(
            plan.fields, [&](PlannedField const& planned) { return planned.field->has_wall_faces(axis); });
        program.lo[axis] = periodic ? -far : 0;
        program.hi[axis] = periodic ? far : cells + (has_faces ? 1 : 0);
        program.inner_lo[axis] = periodic ? -far : halo + 1;
        program.inner_hi[axis] = periodic ? far : cells - halo;
        for (auto const& planned : plan.stages) {
            for (auto const& output : planned.outputs) {
                if (output.region.extents()[axis] == output.field->owned().extents()[axis])
                    continue;
                program.inner_lo[axis] = greater(program.inner_lo[axis], static_cast<int>(output.region.lo[axis]));
                program.inner_hi[axis] = lesser(program.inner_hi[axis], static_cast<int>(output.region.hi[axis]));
            }
        }
        program.periods[axis] = periodic ? cells : 0;
        program.wraps[axis] = grid.is_split(axis) ? 0 : program.periods[axis];
    }
}

} // namespace

std::string obstacle_to_overlapped_tiling(Plan const& plan) {
    auto const is_full = [](PlannedField const& planned) { return spans_all(planned.field->location); };
    if (plan.overlapped_kernel.launch == nullptr || std::ranges::count_if(plan.fields, is_full) > Program::max_fields)
        return "a GPU fuses only up to 3 light stencils on two or three axes, with no other stage, integrator or "
               "reduction";
    for (auto const& planned : plan.fields)
        if (planned.field->has_formulas())
            return join({"a wall of \"", planned.field->name, "\" has a functor, which a GPU does not fuse"});
    for (auto const& planned : plan.stages)
        if (needs_double_positions(*planned.stage))
            return join({"stage \"", planned.stage->name,
                         "\" computes in double for the sake of its positions, which a GPU does not fuse"});
    for (auto const& axis : plan.grid->axes)
        if (axis.cells == 0 || axis.cells > far / 2)
            return "an axis is empty, or too long for a GPU's tiles";
    return {};
}

std::optional<OverlappedTiling> plan_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles) {
    auto const& grid = *plan.grid;
    OverlappedTiling tiling;
    auto& program = tiling.program;
    CallValues values(plan, tiling);
    for (int step = 0; step < tiles.steps; ++step)
        for (int stage = 0; stage < std::ssize(plan.stages); ++stage)
            if (!values.add(stage, step))
                return {};
    values.find_growth();
    describe_grid(plan, program);
    for (std::size_t field = 0; field < tiling.fields.size(); ++field)
        for (int axis = 0; axis < 3; ++axis)
            program.fields[field].axes[axis] = describe_axis(global_axis(*tiling.fields[field], axis));

    auto const given = size_of(tiles);
    for (int axis = 0; axis < 3; ++axis) {
        Index const most =
            axis >= grid.dimensions ? 1 : lesser(grid.axes[axis].cells + 1, axis == grid.dimensions - 1 ? far : 8192);
        program.tile[axis] = static_cast<int>(given[axis] == 0 ? most : lesser(given[axis], most));
    }
    auto section = Vec<3>(program.tile + program.below + program.above);
    section[grid.dimensions - 1] = 1;
    program.section = Corner(section);
    program.plane = static_cast<int>(product(section));
    values.lay_out_rings();

    section[grid.dimensions - 2] = ceil_div(section[grid.dimensions - 2], Index{greater(tiles.elements, 1)});
    section[0] = lesser(round_up(section[0], 32), Program::max_threads);
    tiling.threads = {section[0], lesser(section[1], Program::max_threads / section[0]), 1};
    return tiling;
}

OverlappedTiling plan_fitted_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles) {
    if (auto const tiling = plan_overlapped_tiling(plan, tiles))
        return *tiling;
    fail({"run: a GPU has no room for ", tiles.steps, " of these steps in a pass"});
}

stencil::Tiles fit_overlapped_tiles(Plan const& plan, stencil::Tiles tiles) {
    auto const& grid = *plan.grid;
    Index const capacity = grid.queue->heap().properties.max_shared_bytes;
    for (tiles.steps = lesser(tiles.steps, Program::max_calls); tiles.steps > 0;) {
        auto const tiling = plan_overlapped_tiling(plan, tiles);
        bool fits = tiling.has_value();
        for (int axis = 0; axis < grid.dimensions && tiling; ++axis) {
            Index const redundant_halo = greater(tiling->program.below[axis], tiling->program.above[axis]);
            fits &= (!grid.axes[axis].periodic || redundant_halo <= grid.axes[axis].cells) &&
                    (!grid.is_split(axis) || redundant_halo <= deepest_halo(plan)[axis]);
        }
        if (!tiling || !fits) {
            --tiles.steps;
            continue;
        }
        if (tiling->shared_bytes <= capacity)
            break;
        int const axis = grid.dimensions == 3 && tiling->program.tile[1] > tiling->program.tile[0] ? 1 : 0;
        if (tiling->program.tile[axis] > 8)
            (axis == 0 ? tiles.x : tiles.y) = tiling->program.tile[axis] / 2;
        else
            --tiles.steps;
    }
    return tiles;
}

} // namespace suri::detail
