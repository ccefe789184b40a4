#include "scheduler.hpp"

#include <suri/schedule/tuning_file.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace suri::detail {
namespace {

constexpr std::size_t trials_of_each = 2;

std::string tuning_file_of(stencil::RunOptions const& options) {
    char const* const setting = std::getenv("SURI_TUNING_FILE");
    return std::string(options.tuning_file.empty() && setting != nullptr ? setting : options.tuning_file);
}

bool leads(GridState const& grid) {
    return !grid.ranks || grid.ranks->rank == 0;
}

void follow_root(GridState const& grid, std::vector<stencil::Tiles>& candidates) {
    if (!grid.ranks)
        return;
    auto count = candidates.size();
    grid.ranks->broadcast(&count, sizeof count, 0);
    candidates.resize(count);
    grid.ranks->broadcast(candidates.data(), static_cast<Index>(count * sizeof(stencil::Tiles)), 0);
}

/// Widening moves fields, which an open view on any rank forbids.
bool can_widen(GridState const& grid) {
    std::uint64_t pinned = grid.runs > 0 || grid.open_views > 0 ? 1 : 0;
    if (grid.ranks)
        grid.ranks->combine(&pinned, 1, Transport::Merge::max);
    return pinned == 0;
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

Scheduler::Scheduler(Plan const& plan, Index count, stencil::RunOptions const& options) : plan_(plan), left_(count) {
    auto const& grid = *plan.grid;
    bool const given = options.tiles.steps > 0;
    if (options.fused_steps == 1 || (!given && !grid.ranks && stays_in_cache(plan, machine_of(grid))) ||
        !obstacle_to_fusing(plan, options).empty())
        return;
    if (given) {
        auto tiles = options.tiles;
        tiles.steps = limit_of(options, count);
        choice_ = Shared<Choice>(std::in_place, Choice{0, 0, "", {fit_to_grid(plan, tiles)}});
    } else {
        choose(limit_of(options, count), tuning_file_of(options));
    }
    if (max(halo(), grid.halo) != grid.halo && !can_widen(grid))
        choice_ = {};
}

void Scheduler::choose(int limit, std::string const& tuning_file) {
    auto const& grid = *plan_.grid;
    // Ranks must not differ in when they choose again.
    Choice wanted{limit, grid.ranks ? 0 : grid.queue->heap().properties.processors, tuning_file};
    choice_ = plan_.choice;
    if (choice_ && choice_->limit == limit && choice_->threads == wanted.threads &&
        (grid.ranks || choice_->tuning_file == tuning_file))
        return;
    if (leads(grid)) {
        auto const known = tuning_file.empty() ? std::nullopt : read_tuning(tuning_file, tuning_key(plan_, limit));
        if (known && known->steps <= limit)
            wanted.candidates = {fit_to_grid(plan_, *known)};
        else
            for (auto const& prediction : Model(plan_, machine_of(grid)).candidates(limit))
                wanted.candidates.push_back(prediction.tiles);
        if (tuning_file.empty())
            wanted.candidates.resize(1);
    }
    follow_root(grid, wanted.candidates);
    choice_ = plan_.choice = Shared<Choice>(std::in_place, wanted);
}

Vec<3> Scheduler::halo() const {
    auto halo = plan_.halo;
    for (std::size_t i = 0; choice_ && i < choice_->candidates.size(); ++i)
        if (auto const& tiles = choice_->candidates[i]; tiles.steps > 0)
            halo = max(halo, plan_batch(plan_, tiles).halo);
    return halo;
}

void Scheduler::run(std::function<void(stencil::Tiles const&, Index)> const& pass) {
    while (choice_ && choice_->candidates.size() > 1) {
        auto const tiles = choice_->candidates[choice_->seconds.size() % choice_->candidates.size()];
        Index const steps = tiles.steps > 0 ? tiles.steps : lesser(choice_->limit, 4);
        if (steps > left_)
            break;
        auto const start = std::chrono::steady_clock::now();
        pass(tiles, steps);
        choice_->seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                                   static_cast<double>(steps));
        left_ -= steps;
        if (choice_->seconds.size() == trials_of_each * choice_->candidates.size())
            settle();
    }

    auto tiles = choice_ ? choice_->candidates[0] : stencil::Tiles{};
    if (tiles.steps == 0)
        return pass(tiles, left_);
    for (Index passes = ceil_div(left_, Index{tiles.steps}); passes > 0; left_ -= tiles.steps, --passes) {
        tiles.steps = static_cast<int>(ceil_div(left_, passes));
        pass(tiles, tiles.steps);
    }
}

void Scheduler::settle() {
    auto& [limit, threads, tuning_file, candidates, seconds] = *choice_;
    auto const fastest = static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
    candidates = {candidates[fastest % candidates.size()]};
    follow_root(*plan_.grid, candidates);
    if (leads(*plan_.grid))
        write_tuning(tuning_file, tuning_key(plan_, limit), candidates[0]);
}

} // namespace suri::detail
