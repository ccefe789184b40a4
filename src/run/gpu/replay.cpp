#include "replay.hpp"
#include "../diagnostics/timed_span.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/schedule/model.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// A step permutes the up to three buffers of a field, so after a multiple of six steps they are back in place.
constexpr Index recorded_steps = 6;
/// Making a graph takes about as long as launching its kernels this many times.
constexpr Index fewest_replays = 10;

/// Says whether the stage only launches compiled-in kernels, whose arguments do not depend on the step number.
bool is_repeatable(PlannedStage const& planned) {
    auto const& stage = *planned.stage;
    return (stage.kind == StageState::Kind::stencil || stage.kind == StageState::Kind::scalars) && !stage.generator &&
           !depends_on(stage, [](Argument const& argument) { return argument.role == Role::step_number; });
}

bool is_worth_replaying(Plan const& plan, Index count) {
    // The kernels of larger grids take longer than their launches.
    constexpr double most_bytes = 100e6;
    return count > recorded_steps * fewest_replays && !plan.grid->ranks && working_set(plan) <= most_bytes &&
           !TimedSpan::is_recorded() && std::ranges::all_of(plan.stages, is_repeatable);
}

struct RecordedSteps final : backend::HostTask {
    explicit RecordedSteps(std::function<void(Index)> const& its_take) : take(its_take) {}
    void run() override { take(recorded_steps); }

    std::function<void(Index)> const& take;
};

} // namespace

Index replay_steps(Plan const& plan, Index count, std::function<void(Index)> const& take) {
    if (!is_worth_replaying(plan, count))
        return count;
    take(1); // From now on, each step finds the same ghosts stale.
    Index const replays = --count / recorded_steps;
    if (RecordedSteps steps(take); !plan.grid->queue->model().replay(steps, replays))
        return count;
    plan.grid->step += (replays - 1) * recorded_steps;
    return count % recorded_steps;
}

} // namespace suri::detail
