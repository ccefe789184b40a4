// Cuts a run into time blocks, and times their schedules while the run goes on.
#include "cpu/rates.hpp"

#include <suri/core/float_mode.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/runtime/tuning_file.hpp>
#include <suri/schedule/cache_use.hpp>

#include <algorithm>
#include <chrono>
#include <optional>

namespace suri::detail {
namespace {

/// Software prefetching hides the wait for a tile's first step, and mostly costs the later steps little.
constexpr CacheUse usual_for_fusing = CacheUse::prefetching;

/// An entry has the five numbers of the tiles. A sixth gives the use of the caches, which otherwise is the usual one.
std::optional<Schedule> remembered(Plan const& plan, int limit, std::string const& path) {
    auto const numbers = path.empty() ? std::vector<Index>() : read_tuning(path, tuning_subject(plan, limit));
    if (numbers.size() < 5 || numbers.size() > 6 || numbers[0] > limit)
        return {};
    Schedule schedule{{static_cast<int>(numbers[0]), numbers[1], numbers[2], numbers[3], static_cast<int>(numbers[4])}};
    auto const most = schedule.fuses() ? CacheUse::prefetching : CacheUse::streaming;
    if (numbers.size() == 6 && numbers[5] >= 0 && numbers[5] <= static_cast<Index>(most))
        schedule.cache_use = static_cast<CacheUse>(numbers[5]);
    else
        schedule.cache_use = schedule.fuses() ? usual_for_fusing : single_step_candidates(plan)[0].schedule.cache_use;
    return is_valid(schedule.tiles) ? std::optional(schedule) : std::nullopt;
}

/// Writes the leader once every candidate has been timed, and again if a later lap overturns it.
void remember(Plan const& plan, ScheduleChoice const& choice) {
    if (choice.tuner.timed() < std::ssize(choice.tuner.in_use()) ||
        remembered(plan, choice.limit, choice.tuning_file) == choice.tuner.leader())
        return;
    auto const [tiles, cache_use] = choice.tuner.leader();
    write_tuning(choice.tuning_file, tuning_subject(plan, choice.limit),
                 {tiles.steps, tiles.x, tiles.y, tiles.z, tiles.elements, static_cast<Index>(cache_use)});
}

void follow_root(GridState const& grid, std::vector<Candidate>& candidates, bool& has_file) {
    if (!grid.ranks)
        return;
    std::size_t words[] = {candidates.size(), has_file ? 1U : 0U};
    grid.ranks->broadcast(words, sizeof words, 0);
    candidates.resize(words[0]);
    has_file = words[1] != 0;
    grid.ranks->broadcast(candidates.data(), static_cast<Index>(candidates.size() * sizeof(Candidate)), 0);
}

/// The ranks' GPUs and arrays may differ, and so may their tiles, but a time block must have the same steps on all
/// ranks.
stencil::Tiles fit_to_all(Plan const& plan, stencil::Tiles tiles) {
    tiles = fit_to_grid(plan, tiles);
    if (plan.grid->is_gpu() || plan.grid->wraps > 0)
        tiles.steps = static_cast<int>(~largest_of_all(plan.grid->ranks, ~static_cast<std::uint64_t>(tiles.steps)));
    return tiles;
}

/// An unknown device takes the figures of a known one for each multiprocessor, apart from its own shared memory.
GpuDescription describe_gpu(DeviceProperties const& device) {
    auto gpu = nearest_description(device);
    gpu.memory_bandwidth *= real(device.processors) / real(gpu.processors);
    gpu.processors = device.processors;
    gpu.shared_bytes = lesser(gpu.shared_bytes, device.max_shared_bytes + 1024);
    return gpu;
}

/// Single steps lead until a trial shows that a fused kernel is faster.
std::vector<Candidate> gpu_candidates(GpuModel const& model, int limit) {
    // A runtime loads each compiled-in kernel at its first launch, which must not count against single steps.
    std::vector<Candidate> candidates{{.predicted = model.predict({}).seconds, .warming_steps = 2, .timed_steps = 4}};
    try {
        for (auto const& [tiles, seconds, bound] : model.compiled_candidates(limit))
            candidates.push_back({{tiles, usual_for_fusing}, seconds});
    } catch (Error const&) { // Loading the model's first choice fails likewise, and then tells the user and all ranks.
        candidates.push_back({{model.candidates(limit).at(1).tiles, usual_for_fusing}});
    }
    return candidates;
}

} // namespace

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

std::string obstacle_to_fusing(Plan const& plan, stencil::RunOptions const& options) {
    if (options.fused_steps == 1)
        return "fused_steps is 1";
    return options.check_nan ? "check_nan looks at every stage" : obstacle_to_fusing(plan);
}

int limit_of(stencil::RunOptions const& options, Index count) {
    int const most = options.tiles.steps > 0 ? options.tiles.steps : most_fused_steps;
    return static_cast<int>(lesser(count, options.fused_steps > 0 ? lesser(options.fused_steps, most) : most));
}

Shared<Model> model_of(Kernels const& kernels, Plan const& plan, Index count) {
    auto const& grid = *plan.grid;
    auto const device = grid.queue->heap().properties;
    if (!grid.is_gpu()) {
        constexpr double long_run_bytes = 5e9; // A thread takes about half a second to move so much.
        bool const is_long = real(count) * working_set(plan) > long_run_bytes * real(device.processors);
        Machine const machine(device, grid.ranks ? grid.ranks->on_node : 1,
                              is_long ? measured_rates(kernels, grid) : CpuRates{});
        return Shared<CpuModel>(std::in_place, plan, machine);
    }
    return Shared<GpuModel>(std::in_place, plan, describe_gpu(device));
}

Index steps_before_trials(Model const& model) {
    constexpr double seconds = 10;
    return static_cast<Index>(seconds / model.predict({}).seconds);
}

Scheduler::Scheduler(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options)
    : kernels_(kernels), plan_(plan), left_(count) {
    HeldTraps const model_may_divide_by_zero;
    auto const& grid = *plan.grid;
    bool const given = options.tiles.steps > 0;
    if (!given && !grid.ranks && !grid.is_gpu() && stays_in_private_caches(plan, grid.queue->heap().properties))
        return;
    if (obstacle_to_fusing(plan, options).empty()) {
        if (given) {
            auto tiles = options.tiles;
            tiles.steps = limit_of(options, count);
            fixed_ = {fit_to_all(plan, tiles), usual_for_fusing};
        } else if (!grid.is_gpu() || is_time_for_trials(options.tuning_file)) {
            choose(limit_of(options, count), options.tuning_file);
        }
        // Widening the halo moves fields, which a run in progress or an open view on any rank forbids.
        auto const widens = [&] { return max(halo(), grid.halo) != grid.halo; };
        bool const is_stuck = widens() && on_any_rank(grid.ranks, grid.runs > 0 || grid.open_views > 0);
        if (is_stuck) { // The leader alone may fit, and the trials can wait for a later run.
            fixed_ = first_choice();
            choice_ = {};
        }
        if (choice_ || (fixed_.fuses() && !(is_stuck && widens())))
            return;
    }
    choice_ = {};
    fixed_ = single_step_candidates(plan)[0].schedule;
    // A stage that runs on its own gets a new plan each time, which has nothing to learn from.
    if (!grid.is_gpu() && (count > 1 || std::exchange(plan.has_run, true)))
        choose(0, options.tuning_file);
}

/// Counts the run's steps too. All ranks get the same answer.
bool Scheduler::is_time_for_trials(std::string const& given_file) const {
    auto& left = plan_.steps_until_trials;
    if (left < 0) {
        bool const has_file = plan_.grid->is_root() && !tuning_path({}).empty();
        auto const steps = steps_before_trials(*model_of(kernels_, plan_, left_));
        left = on_any_rank(plan_.grid->ranks, has_file)
                   ? 0
                   : static_cast<Index>(largest_of_all(plan_.grid->ranks, static_cast<std::uint64_t>(steps)));
    }
    left -= lesser(left, left_);
    return left == 0 || !given_file.empty();
}

std::vector<Candidate> Scheduler::find_candidates(int limit, std::string const& tuning_file) const {
    auto const& grid = *plan_.grid;
    auto single_steps = single_step_candidates(plan_);
    // All ranks measure at once, since they share the memory's bandwidth.
    auto const model = limit > 0 ? model_of(kernels_, plan_, left_) : Shared<Model>();
    if (!grid.is_root()) // The root's candidates will replace these.
        return single_steps;
    if (auto const known = remembered(plan_, limit, tuning_file))
        return {{*known}};
    if (!model)
        return single_steps;
    if (grid.is_gpu())
        return gpu_candidates(static_cast<GpuModel const&>(*model), limit);

    auto const predictions = model->candidates(limit);
    std::vector<Candidate> candidates;
    bool is_first_fused = true;
    auto const halo =
        predictions[0].tiles.steps > 0 ? max(grid.halo, halo_for(plan_, predictions[0].tiles)) : grid.halo;
    for (auto const& [tiles, seconds, bound] : predictions) {
        if (tiles.steps == 0) {
            for (auto& candidate : single_steps) {
                candidate.predicted *= seconds;
                candidate.timed_steps = lesser(candidate.timed_steps, greater(limit / 4, 1));
                candidates.push_back(candidate);
            }
            continue;
        }
        constexpr double widening_steps = 4;
        bool const widens = max(halo_for(plan_, tiles), halo) != halo;
        candidates.push_back({{tiles, usual_for_fusing}, seconds, widens ? widening_steps : 0});
        if (std::exchange(is_first_fused, false))
            candidates.push_back({{tiles, CacheUse::plain}, seconds, candidates.back().setup});
    }
    // Whether to fuse at all matters most, so the best of the other kind is the first challenger.
    auto const other = std::ranges::find(candidates, !candidates[0].schedule.fuses(),
                                         [](Candidate const& candidate) { return candidate.schedule.fuses(); });
    if (other != candidates.end())
        std::rotate(candidates.begin() + 1, other, other + 1);
    return candidates;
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
    if (!choice_) {
        auto const tuning_file = tuning_path(given_file);
        auto candidates = find_candidates(limit, tuning_file);
        bool has_file = !tuning_file.empty();
        follow_root(grid, candidates, has_file);
        for (auto& candidate : candidates) {
            candidate.is_rigid = grid.is_gpu();
            if (candidate.schedule.fuses())
                candidate.schedule.tiles = fit_to_all(plan_, candidate.schedule.tiles);
        }
        // What a file remembers serves later programs too, so it is worth trials however short this one is. A GPU has
        // already paid for its trials by compiling them.
        choice_ =
            plan_.choices.emplace_back(std::in_place, ScheduleChoice{limit, threads, given_file, tuning_file,
                                                                     Tuner(candidates, has_file || grid.is_gpu())});
    }
    choice_->tuner.begin_run(left_);
}

void Scheduler::ask_for_less() {
    fixed_ = in_use().size() > 1 ? first_choice() : single_step_candidates(plan_)[0].schedule;
    if (choice_)
        choice_->tuner = Tuner({{fixed_}});
}

void Scheduler::take_single_steps() {
    fixed_ = {};
    choice_ = {};
}

bool Scheduler::fuses() const {
    return choice_ ? std::ranges::any_of(in_use(), &Schedule::fuses) : fixed_.fuses();
}

Vec<3> Scheduler::halo() const {
    auto halo = plan_.halo;
    if (fuses())
        for (auto const& schedule : in_use())
            if (schedule.fuses())
                halo = max(halo, halo_for(plan_, schedule.tiles));
    return halo;
}

void Scheduler::run(std::function<void(Schedule const&, Index)> const& run_steps) {
    auto const& grid = *plan_.grid;
    for (Trial trial; choice_ && (trial = choice_->tuner.next_trial(left_)).steps > 0; left_ -= trial.steps) {
        grid.queue->wait();
        auto const start = std::chrono::steady_clock::now();
        run_steps(trial.schedule, trial.steps);
        grid.queue->wait();
        std::chrono::nanoseconds const taken = std::chrono::steady_clock::now() - start;
        auto const slowest = largest_of_all(grid.ranks, static_cast<std::uint64_t>(taken.count()));
        choice_->tuner.record(trial, 1e-9 * static_cast<double>(slowest));
        if (!choice_->tuning_file.empty() && grid.is_root())
            remember(plan_, *choice_);
    }

    auto schedule = first_choice();
    if (!schedule.fuses())
        return run_steps(schedule, left_);
    if (grid.is_gpu()) {
        for (; left_ >= schedule.tiles.steps; left_ -= schedule.tiles.steps)
            run_steps(schedule, schedule.tiles.steps);
        return run_steps({}, left_);
    }
    for (int const most = schedule.tiles.steps; left_ > 0; left_ -= schedule.tiles.steps) {
        schedule.tiles.steps = steps_of_pass(left_, most);
        run_steps(schedule, schedule.tiles.steps);
    }
}

} // namespace suri::detail
