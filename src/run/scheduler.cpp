// Cuts a run into time blocks, and tunes their tiles while the run goes on.
#include <suri/core/float_mode.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/runtime/tuning_file.hpp>

#include <algorithm>
#include <chrono>
#include <optional>

namespace suri::detail {
namespace {

constexpr std::size_t trials_of_each = 2;

/// Returns a key for the tuning file, which tells steps, grids and machines apart.
std::string tuning_subject(Plan const& plan, int limit) {
    auto const& grid = *plan.grid;
    auto const device = grid.queue->heap().properties;
    auto text = join({device.name, " ", device.processors, " ", device.shared_cache_bytes, " ", grid.cells(),
                      grid.partition.parts, limit});
    for (auto const& axis : grid.axes)
        text += axis.periodic ? 'p' : 'w';
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        text += join({stage.name, " ", stage.operations, " ", stage.reads, " ", stage.code.lanes, " ",
                      bytes_per_point(stage), stage.halo, stage.box.extents()});
    }
    return text;
}

std::optional<stencil::Tiles> tuned_tiles(Plan const& plan, int limit, std::string const& path) {
    auto const numbers = path.empty() ? std::vector<Index>() : read_tuning(path, tuning_subject(plan, limit));
    if (numbers.size() != 5 || numbers[0] > limit)
        return {};
    stencil::Tiles const tiles{static_cast<int>(numbers[0]), numbers[1], numbers[2], numbers[3],
                               static_cast<int>(numbers[4])};
    return is_valid(tiles) ? std::optional(tiles) : std::nullopt;
}

void follow_root(GridState const& grid, std::vector<stencil::Tiles>& candidates) {
    if (!grid.ranks)
        return;
    auto count = candidates.size();
    grid.ranks->broadcast(&count, sizeof count, 0);
    candidates.resize(count);
    grid.ranks->broadcast(candidates.data(), static_cast<Index>(count * sizeof(stencil::Tiles)), 0);
}

/// The ranks' GPUs and arrays may differ, and so may their tiles, but a time block must have the same steps on all
/// ranks.
stencil::Tiles fit_to_all(Plan const& plan, stencil::Tiles tiles) {
    tiles = fit_to_grid(plan, tiles);
    if (plan.grid->is_gpu() || plan.grid->wraps > 0)
        tiles.steps = static_cast<int>(~largest_of_all(plan.grid->ranks, ~static_cast<std::uint64_t>(tiles.steps)));
    return tiles;
}

} // namespace

std::string obstacle_to_fusing(Plan const& plan, stencil::RunOptions const& options) {
    if (options.fused_steps == 1)
        return "fused_steps is 1";
    return options.check_nan ? "check_nan looks at every stage" : obstacle_to_fusing(plan);
}

int limit_of(stencil::RunOptions const& options, Index count) {
    int const most = options.tiles.steps > 0 ? options.tiles.steps : most_fused_steps;
    return static_cast<int>(lesser(count, options.fused_steps > 0 ? lesser(options.fused_steps, most) : most));
}

Machine machine_of(GridState const& grid) {
    return {grid.queue->heap().properties, grid.ranks ? grid.ranks->on_node : 1};
}

Shared<Model> model_of(Plan const& plan) {
    if (!plan.grid->is_gpu())
        return Shared<CpuModel>(std::in_place, plan, machine_of(*plan.grid));
    auto const device = plan.grid->queue->heap().properties;
    Shared<GpuModel> const model(std::in_place, plan, nearest_description(device),
                                 plan.overlapped_kernel.properties != nullptr
                                     ? plan.overlapped_kernel.properties(*plan.stages[0].stage).registers
                                     : 0);
    if (description_of(device) == nullptr)
        model->worthwhile = 0;
    return model;
}

Scheduler::Scheduler(Plan const& plan, Index count, stencil::RunOptions const& options) : plan_(plan), left_(count) {
    HeldTraps const model_may_divide_by_zero;
    auto const& grid = *plan.grid;
    bool const given = options.tiles.steps > 0;
    if (options.fused_steps == 1 ||
        (!given && !grid.ranks && !plan.grid->is_gpu() && stays_in_cache(plan, machine_of(grid))) ||
        !obstacle_to_fusing(plan, options).empty())
        return;
    if (given) {
        auto tiles = options.tiles;
        tiles.steps = limit_of(options, count);
        choice_ = Shared<ScheduleChoice>(std::in_place, ScheduleChoice{0, 0, "", "", {fit_to_all(plan, tiles)}});
    } else {
        choose(limit_of(options, count), options.tuning_file);
    }
    // Widening the halo moves fields, which a run in progress or an open view on any rank forbids.
    if (max(halo(), grid.halo) != grid.halo && on_any_rank(grid.ranks, grid.runs > 0 || grid.open_views > 0))
        choice_ = {};
}

void Scheduler::choose(int limit, std::string const& given_file) {
    auto const& grid = *plan_.grid;
    // All ranks must choose again at the same time, so their numbers of threads are ignored.
    Index const threads = grid.ranks ? 0 : grid.queue->heap().properties.processors;
    if (std::exchange(plan_.wraps_at_choice, grid.wraps) != grid.wraps)
        plan_.choices.clear();
    for (auto const& earlier : plan_.choices)
        if (earlier->limit == limit && earlier->threads == threads && earlier->given_file == given_file)
            choice_ = earlier;
    if (choice_)
        return;
    auto const tuning_file = tuning_path(given_file);
    ScheduleChoice wanted{limit, threads, given_file, tuning_file};
    if (grid.is_root()) {
        if (auto const known = tuned_tiles(plan_, limit, tuning_file))
            wanted.candidates = {*known};
        else
            for (auto const& prediction : model_of(plan_)->candidates(limit))
                wanted.candidates.push_back(prediction.tiles);
        if (tuning_file.empty())
            wanted.candidates.resize(1);
    }
    follow_root(grid, wanted.candidates);
    for (auto& tiles : wanted.candidates)
        tiles = fit_to_all(plan_, tiles);
    choice_ = plan_.choices.emplace_back(std::in_place, wanted);
}

void Scheduler::give_up() {
    choice_->candidates = {stencil::Tiles{}};
}

bool Scheduler::fuses() const {
    return choice_ &&
           std::ranges::any_of(choice_->candidates, [](stencil::Tiles const& tiles) { return tiles.steps > 0; });
}

Vec<3> Scheduler::halo() const {
    auto halo = plan_.halo;
    for (std::size_t i = 0; choice_ && i < choice_->candidates.size(); ++i)
        if (auto const& tiles = choice_->candidates[i]; tiles.steps > 0)
            halo = max(halo, halo_for(plan_, tiles));
    return halo;
}

void Scheduler::run(std::function<void(stencil::Tiles const&, Index)> const& run_steps) {
    while (choice_ && choice_->candidates.size() > 1) {
        auto const tiles = choice_->candidates[choice_->seconds.size() % choice_->candidates.size()];
        Index const steps = tiles.steps > 0 ? tiles.steps : lesser(choice_->limit, 4);
        if (steps > left_)
            break;
        auto const start = std::chrono::steady_clock::now();
        run_steps(tiles, steps);
        plan_.grid->queue->wait();
        choice_->seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                                   static_cast<double>(steps));
        left_ -= steps;
        if (choice_->seconds.size() == trials_of_each * choice_->candidates.size())
            settle();
    }

    auto tiles = first_choice();
    if (tiles.steps == 0)
        return run_steps(tiles, left_);
    for (Index blocks = ceil_div(left_, Index{tiles.steps}); blocks > 0; left_ -= tiles.steps, --blocks) {
        tiles.steps = static_cast<int>(ceil_div(left_, blocks));
        run_steps(tiles, tiles.steps);
    }
}

void Scheduler::settle() {
    auto& [limit, threads, given_file, tuning_file, candidates, seconds] = *choice_;
    auto fastest = static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
    if (plan_.grid->ranks)
        plan_.grid->ranks->broadcast(&fastest, sizeof fastest, 0);
    candidates = {candidates[fastest % candidates.size()]};
    if (auto const& [steps, x, y, z, elements] = candidates[0]; plan_.grid->is_root())
        write_tuning(tuning_file, tuning_subject(plan_, limit), {steps, x, y, z, elements});
}

} // namespace suri::detail
