#include "loop_checkpoints.hpp"

#include "../checkpoint/checkpoint.hpp"
#include "../dataflow.hpp"
#include "../files/set_aside.hpp"

#include <cmath>

namespace suri::detail {
namespace {

std::string name_of_part(StateParts const& parts, std::size_t index) {
    return index < parts.fields.size() ? join({"field \"", parts.fields[index]->name, "\""})
                                       : join({"scalar \"", parts.scalars[index - parts.fields.size()]->name, "\""});
}

} // namespace

LoopCheckpoints::LoopCheckpoints(StateParts const& state, LoopStep const& step, io::LoopOptions const& options)
    : options_(options), grid_(state.grid), restart_(take_last_load(grid_)), parts_(state, options.unsaved) {
    if (!options.restart.empty())
        restart_ = {options.restart, grid_->writes};
    bool const has_files = restart_ || !options.checkpoint.empty();
    must_record_ = has_files && step.plan == nullptr;
    if (has_files && step.plan != nullptr && step.plan->grid == grid_)
        parts_.add(carried_parts(*step.plan, step.kernels));
    if (!options.checkpoint.empty()) {
        start_hdf5(options.checkpoint);
        // A path that cannot be written should fail now, and not after hours.
        on_root(grid_->ranks, [&] { FileReplacement const trial(options.checkpoint); });
    }
    if (restart_)
        restart(*restart_, state);
    if (!options.checkpoint.empty())
        on_root(grid_->ranks, [&] { why_to_keep_file_ = why_to_keep_file(); });
    begin_to_watch_for_overflow();
    checked_step_ = greater(grid_->loop_steps, 0);
}

void LoopCheckpoints::begin_to_watch_for_overflow() {
    if (options_.stop_on_nan || !options_.checkpoint.empty())
        not_finite_ = count_not_finite(parts_.saved());
    has_overflowed_.resize(not_finite_.size());
}

void LoopCheckpoints::make_first_step(std::function<void()> const& advance) {
    if (!must_record_)
        return advance();
    bool const had_stepped = grid_->loop_steps > 0;
    StepRecorder recorder(grid_);
    advance();
    auto const count = [&] { return parts_.saved().fields.size() + parts_.saved().scalars.size(); };
    auto const before = count();
    parts_.add(recorder.carried());
    if (restart_ && had_stepped)
        parts_.check_restored(*restart_, recorder);
    if (count() != before)
        begin_to_watch_for_overflow();
}

void LoopCheckpoints::restart(Restart const& from, StateParts const& state) {
    auto parts = options_.restart.empty() ? StateParts{} : state;
    parts.add_all(parts_.to_load(from, parts));
    if (parts.grid)
        load_parts(from.path, parts);
    // The first release saved the time as the steps times dt, with no residue. This restores what rounding left out.
    auto const steps = static_cast<double>(grid_->loop_steps);
    if (auto const [time, residue] = instant_of(grid_); residue == 0 && time == steps * options_.dt)
        set_clock(grid_, Instant{time, std::fma(steps, options_.dt, -time)}, grid_->step);
}

/// Returns an empty text if there is no file, or if this run has reached the file's step.
std::string LoopCheckpoints::why_to_keep_file() const {
    if (auto const stamp = stamp_of(options_.checkpoint); !stamp || stamp->size == 0)
        return "";
    try {
        auto const saved = open_checkpoint(options_.checkpoint)->clock;
        auto const now = clock_of(grid_);
        if (saved.loop_steps >= 0 ? saved.loop_steps <= now.loop_steps
                                  : saved.step < now.step || (saved.step == now.step && saved.time == now.time))
            return "";
        return join({"had step ", saved.count(), " of an earlier run, but this one began at step ",
                     greater(now.loop_steps, 0)});
    } catch (Error const&) {
        return "was no checkpoint that this Suri can read";
    }
}

void LoopCheckpoints::save() {
    auto const& path = options_.checkpoint;
    auto const overflowed = check_for_overflow();
    save_parts(path, parts_.saved(), [&](std::string const& /*temporary*/) {
        if (!why_to_keep_file_.empty() && is_there(path))
            warn({"\"", path, "\" ", why_to_keep_file_, "; it is kept as \"", set_aside(path), "\""});
        why_to_keep_file_.clear();
        if (overflowed.parts.empty())
            return;
        if (!is_there(path))
            return warn({overflowed.message});
        warn({overflowed.message, "; the checkpoint from before is kept as \"", set_aside(path), "\""});
        for (auto const part : overflowed.parts)
            has_overflowed_[part] = true;
    });
    saved_step_ = grid_->loop_steps;
}

std::string LoopCheckpoints::rescue() const {
    auto const path = options_.checkpoint + ".rescue";
    save_parts(path, parts_.saved(), [&](std::string const& /*temporary*/) {
        if (is_there(path))
            warn({"the earlier \"", path, "\" is kept as \"", set_aside(path), "\""});
    });
    return path;
}

void LoopCheckpoints::warn_of_overflow() {
    if (auto const overflowed = check_for_overflow(); !overflowed.parts.empty() && is_root(grid_->ranks))
        warn({overflowed.message});
}

LoopCheckpoints::Overflow LoopCheckpoints::check_for_overflow() {
    Overflow found;
    if (not_finite_.empty() || checked_step_ == grid_->loop_steps)
        return found;
    auto const before = std::exchange(not_finite_, count_not_finite(parts_.saved()));
    Index const step_before = std::exchange(checked_step_, grid_->loop_steps);
    for (std::size_t i = 0; i < before.size(); ++i)
        if (not_finite_[i] > before[i] && !has_overflowed_[i])
            found.parts.push_back(i);
    if (found.parts.empty())
        return found;
    auto const first = found.parts.front();
    found.message = join({name_of_part(parts_.saved(), first), " has overflowed: it is infinite or NaN at ",
                          static_cast<Index>(not_finite_[first]), " of its points after step ", checked_step_,
                          ", and was at ", static_cast<Index>(before[first]), " after step ", step_before});
    return found;
}

} // namespace suri::detail
