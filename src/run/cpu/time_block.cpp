// Runs a time block on a CPU. Under time skewing, calls of different steps are in progress at once. So each call is
// first frozen: it gets a copy of its stage with the buffers, scalars and step number of its own moment. Meanwhile the
// real fields, scalars and step number advance to the end of the block.
#include "../diagnostics/timed_span.hpp"
#include "../formulas.hpp"
#include "tile_sweep.hpp"

#include <suri/boundary/cpu_fill.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/grid/storage.hpp>
#include <suri/run/cpu/pipeline.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/cpu/time_block.hpp>
#include <suri/run/halos/exchange.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/reductions/totals.hpp>
#include <suri/run/run_stage.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace suri::detail {
namespace {

struct FrozenCall {
    Box<3> box;
    Box<3> core;
    std::optional<Ghosts> ghosts{};
    Shared<StageState> stage{};
    /// The target buffers of these outputs also need the points outside their regions.
    std::vector<Argument const*> copied{};
    Shared<BoxAction> action{};
    std::vector<Superaccumulator> totals{}; ///< This is empty unless the call is in the last step.
};

/// Calls `use(part, shift)` for each periodic image that the box meets. `part` lies in the grid, and its image is
/// stored `shift` away.
void for_images(GridState const& grid, Box<3> const& box, auto const& use) {
    Vec<3> period;
    Box<3> images{{}, Vec<3>::all(1)};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        period[axis] = grid.geometry[axis].period;
        if (period[axis] > 0) {
            images.lo[axis] = box.lo[axis] < 0 ? -1 : box.lo[axis] < period[axis] ? 0 : 1;
            images.hi[axis] = box.hi[axis] <= 0 ? 0 : box.hi[axis] <= period[axis] ? 1 : 2;
        }
    }
    Vec<3> at;
    do {
        auto const shift = (images.lo + at) * period;
        Box<3> part{box.lo - shift, box.hi - shift};
        for (int axis = 0; axis < grid.dimensions; ++axis) {
            part.lo[axis] = greater(part.lo[axis], 0);
            part.hi[axis] = period[axis] > 0 ? lesser(part.hi[axis], period[axis]) : part.hi[axis];
        }
        use(part, shift);
    } while (advance(at, images.extents()));
}

class TimeBlockRun {
public:
    TimeBlockRun(Kernels const& kernels, Plan const& plan, Schedule const& schedule)
        : kernels_(kernels), plan_(plan), grid_(*plan.grid), block_(plan_time_block(plan, schedule.tiles)),
          tiles_(grid_, block_, schedule.tiles), last_step_(grid_.step + schedule.tiles.steps - 1),
          cache_use_(schedule.cache_use) {}

    void run(bool hide_exchanges) {
        for (auto const& call : block_.calls) // This memory is allocated now, while a failure would change nothing.
            if (call.fill != nullptr)
                provide_wall_values(fields_.emplace_back(*call.fill->field));
        for (auto const& planned : plan_.stages)
            if (auto const& action = planned.stage->action)
                action->expect(std::ranges::count_if(block_.calls, [&](Call const& call) {
                    return call.fill == nullptr && call.planned->stage->action == action;
                }));
        DeepExchange messages(kernels_, plan_, block_.needs);
        auto const images = copy_images();
        freeze();

        // If x is split, the core lacks the ends of its rows, and computing those later would cost more than the wait.
        bool const hides = messages.travelling() && hide_exchanges && (!grid_.is_split(0) || grid_.dimensions == 1);
        if (hides)
            run_tiles([&](FrozenCall& call, Box<3> const& part) { make(call, intersection(part, call.core)); },
                      [&] { messages.poll(); });
        messages.finish();
        for (auto const& of_field : messages.routes)
            if (auto const found = images.find(of_field.field); found != images.end())
                for (auto const& segment : of_field.receives)
                    fill_box(found->second, segment.box);
        run_tiles(
            [&](FrozenCall& call, Box<3> const& part) {
                if (!hides)
                    make(call, part);
                else if (intersection(part, call.core) != part)
                    for (auto const& box : boxes_around(part, call.core))
                        make(call, box);
            },
            nullptr);

        for (auto& call : calls_)
            if (call.stage)
                finish_reductions(*call.stage, call.totals);
    }

private:
    /// Does for the deep axes that are not split what an exchange does for the others. Returns the ghosts of each
    /// field, so that the same can be done for the points that have yet to arrive.
    std::map<FieldState const*, Ghosts> copy_images() const {
        std::map<FieldState const*, Ghosts> all;
        for (std::size_t i = 0; i < plan_.fields.size(); ++i) {
            auto ghosts = ghosts_of(*plan_.fields[i].field, HaloWidths::all_round(block_.needs[i].widest()));
            for (auto& along : ghosts.axes) {
                if (!along.periodic) {
                    along.lo = along.first;
                    along.hi = along.last;
                }
            }
            if (ghosts.owned() == ghosts.filled())
                continue;
            for_tiles(kernels_, grid_, ghosts.owned(), 0, [&](Box<3> const& tile) { fill_box(ghosts, tile); });
            all.emplace(plan_.fields[i].field, ghosts);
        }
        return all;
    }

    void freeze() {
        auto copy = fields_.begin();
        calls_.reserve(block_.calls.size());
        for (auto const& call : block_.calls) {
            auto& frozen = calls_.emplace_back(FrozenCall{box_of(grid_, call), core_of(grid_, call)});
            if (call.fill != nullptr) {
                frozen.ghosts = freeze_fill(*call.fill, *copy++);
                continue;
            }
            auto const& stage = *call.planned->stage;
            fill_profiles(kernels_, *call.planned);
            if (stage.writes_profiles)
                write_profiles(*call.planned);
            else if (stage.kind == StageState::Kind::rotation)
                rotate_buffers(stage);
            else if (stage.kind == StageState::Kind::stencil)
                freeze_stencil(stage, frozen);
            else if (stage.action)
                frozen.action = stage.action->freeze(stage);
            else if (stage.code.evaluate != nullptr)
                evaluate_formula(kernels_, stage, bind_scalars(stage), sites_on(grid_));
            for (auto const& output : call.planned->commits)
                if (!stage.writes_profiles)
                    output.field->commit(output.target);
            grid_.step += call.ends_step ? 1 : 0;
        }
        grid_.queue->wait();
    }

    /// Profiles and slabs are not tiled, so their stage runs now. It writes copies, since the calls that were frozen
    /// earlier have yet to read the old values.
    void write_profiles(PlannedStage const& planned) const {
        for (auto const& output : planned.outputs) {
            auto& field = *output.field;
            for (int buffer = 0; buffer < 3; ++buffer) {
                if (buffer != output.target && (buffer != Substep::carry_buffer ||
                                                !planned.stage->substep.writes_carry() || !field.buffers[buffer]))
                    continue;
                auto const old = std::exchange(field.buffers[buffer], {});
                provide_buffer(field, buffer);
                copy_now(grid_, field.buffers[buffer]->data(), old->data(), field.layout.size * field.element_bytes);
            }
        }
        run_stage(kernels_, planned, {CacheUse::plain, false, false});
    }

    Ghosts freeze_fill(PlannedFill const& fill, FieldState& field) {
        field.buffers[0] = fill.field->buffers[0];
        auto ghosts = ghosts_of(field, fill.depth);
        auto const stored = field.stored();
        for (int axis = 0; axis < 3; ++axis) {
            if (auto& along = ghosts.axes[axis]; along.periodic && block_.deep[axis] != 0) {
                along.first = along.lo = stored.lo[axis];
                along.last = along.hi = stored.hi[axis];
            }
        }
        evaluate_walls(kernels_, field, ghosts);
        return ghosts;
    }

    void freeze_stencil(StageState const& stage, FrozenCall& call) {
        call.stage = Shared<StageState>(std::in_place, stage);
        call.stage->grid = Shared<GridState>(std::in_place, grid_);
        freeze_scalar(call.stage->substep.dt_scalar);
        for (auto& argument : call.stage->arguments) {
            if (argument.field)
                argument.field = Shared<FieldState>(std::in_place, *argument.field);
            if (argument.field && argument.target != 0 && argument.region != argument.field->owned())
                call.copied.push_back(&argument);
            if (argument.role != Role::reduction)
                freeze_scalar(argument.scalar);
            else if (grid_.step == last_step_)
                call.totals.emplace_back();
            // Another rank counts the points of a deep halo. Before the last step, nothing is counted anyway.
            if (argument.role == Role::reduction && !call.totals.empty()) {
                argument.region = intersection(argument.region, grid_.own_points());
                call.stage->core = intersection(call.stage->core, argument.region);
            } else if (argument.role == Role::reduction) {
                argument.region = {};
            }
        }
    }

    void freeze_scalar(Shared<ScalarState>& scalar) {
        if (scalar)
            scalar = Shared<ScalarState>(std::in_place, ScalarState{{}, {}, {}, &numbers_.emplace_back(*scalar->data)});
    }

    void run_tiles(auto const& work, std::function<void()> const& poll) {
        TimedSpan const span(grid_, "compute", "fused steps");
        auto const in_tile = [&](Vec<3> const& tile, std::size_t index) {
            if (auto const part = intersection(tiles_.part(tile, block_.calls[index]), calls_[index].box);
                !part.empty())
                work(calls_[index], part);
        };
        TileColumns const columns{tiles_.column_counts(), tiles_.column_axis, tiles_.counts[tiles_.column_axis]};
        run_pipeline(kernels_, grid_, columns, calls_.size(), std::ref(in_tile), poll);
    }

    void make(FrozenCall& call, Box<3> const& box) {
        if (box.empty())
            return;
        if (call.ghosts)
            fill_box(*call.ghosts, box);
        else if (call.action)
            for_images(grid_, box, [&](Box<3> const& part, Vec<3> const& shift) { call.action->run(part, shift); });
        else if (call.stage)
            for_images(grid_, box, [&](Box<3> const& part, Vec<3> const& shift) { compute(call, part, shift); });
    }

    void compute(FrozenCall& call, Box<3> const& box, Vec<3> const& shift) {
        for (auto const* output : call.copied) {
            auto const& field = *output->field;
            for (auto const& part : boxes_around(intersection(box, field.owned()), output->region)) {
                auto const stored = moved_by(part, shift);
                copy_on_host(field.type, field.bytes(stored, output->target), field.bytes(stored));
            }
        }
        auto const part = intersection(box, call.stage->box);
        if (part.empty())
            return;
        TileSweep share(*call.stage, part, {.cache_use = cache_use_, .shift = shift});
        share.sweep(part);
        if (!call.totals.empty() && shift == Vec<3>{}) {
            std::lock_guard const lock(mutex_);
            share.merge_into(call.totals);
        }
    }

    Kernels const& kernels_;
    Plan const& plan_;
    GridState& grid_;
    TimeBlock block_;
    TileGrid tiles_;
    Index last_step_;
    CacheUse cache_use_;
    std::vector<FrozenCall> calls_;
    std::deque<FieldState> fields_; ///< Each fill has a copy of its field, which owns the values of its walls.
    std::deque<double> numbers_;
    std::mutex mutex_;
};

} // namespace

void run_time_block(Kernels const& kernels, Plan const& plan, Schedule const& schedule, bool hide_exchanges) {
    TimeBlockRun(kernels, plan, schedule).run(hide_exchanges);
}

} // namespace suri::detail
