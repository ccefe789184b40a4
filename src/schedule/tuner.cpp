// Decides which schedules to time, and which has won.
#include <suri/schedule/tuner.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

constexpr double affordable_share = 0.02; ///< Trials may be expected to cost this share of all steps.
constexpr double least_loss = 0.08;       ///< No challenger is expected to lose less than this share of its time.
constexpr double hopeless = 1.25;         ///< A runner drops out if it takes so many times as long as the fastest.
constexpr double clear_lead = 0.98;       ///< A challenger must take less than this share of the leader's time.

} // namespace

Tuner::Tuner(std::vector<Candidate> const& candidates, bool eager)
    : heat_{{candidates[0]}}, waiting_(candidates.begin() + 1, candidates.end()), eager_(eager) {}

double Tuner::expected_loss(Candidate const& challenger) const {
    double const slowdown = challenger.predicted / heat_[0].predicted;
    Index const steps = challenger.schedule.fuses() ? challenger.schedule.tiles.steps
                                                    : challenger.warming_steps + challenger.timed_steps;
    return challenger.setup +
           static_cast<double>(steps) * (slowdown > hopeless ? 1 : 2) * std::max(slowdown - 1, least_loss);
}

void Tuner::begin_run(Index count) {
    run_steps_ = count;
    steps_ += static_cast<double>(count);
    if (heat_.size() > 1)
        return;
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        if (double const loss = expected_loss(*next); eager_ || spent_ + loss <= affordable_share * steps_) {
            spent_ += loss;
            heat_.push_back({*next});
            next = waiting_.erase(next);
        } else {
            ++next;
        }
    }
    if (heat_.size() == 1)
        return;
    heat_[0].laps = 0;
    // Single steps follow the leader. They are soon over, so a short run still has time to act on what they show.
    auto fused = heat_.begin() + 1;
    for (auto runner = fused; runner != heat_.end(); ++runner)
        if (!runner->schedule.fuses())
            std::rotate(fused++, runner, runner + 1);
    laps_ = 2 * spent_ <= affordable_share * steps_ ? 3 : 2;
}

std::size_t Tuner::leading() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < heat_.size(); ++i)
        if (heat_[i].laps > 0 && heat_[i].seconds < (best == 0 ? clear_lead : 1) * heat_[best].seconds)
            best = i;
    return best;
}

std::vector<Schedule> Tuner::in_use() const {
    std::vector<Schedule> schedules;
    schedules.reserve(heat_.size());
    for (auto const& runner : heat_)
        schedules.push_back(runner.schedule);
    return schedules;
}

Trial Tuner::next_trial(Index left) const {
    if (heat_.size() == 1 || left == 0)
        return {};
    auto const& runner = heat_[turn_];
    Trial trial{runner.schedule};
    if (!runner.schedule.fuses()) {
        trial.steps =
            lesser(left, warmed_ < runner.warming_steps ? runner.warming_steps - warmed_ : runner.timed_steps);
        return trial;
    }
    int& steps = trial.schedule.tiles.steps;
    if (runner.is_rigid)
        return left < steps ? Trial{} : Trial{runner.schedule, steps};
    // A pass that is much shorter than usual would make the schedule look slow.
    if (3 * left < 2 * Index{steps_of_pass(run_steps_, steps)})
        return {};
    steps = steps_of_pass(left, steps);
    // The model alone has chosen to fuse, so its first pass leaves most of the run to single steps, should they win.
    if (timed_ == 0 && !heat_[1].schedule.fuses())
        steps = static_cast<int>(lesser(Index{steps}, greater(run_steps_ / 4, 4)));
    trial.steps = steps;
    return trial;
}

void Tuner::record(Trial const& trial, double seconds) {
    auto& runner = heat_[turn_];
    if (!runner.schedule.fuses() && warmed_ < runner.warming_steps) {
        warmed_ += trial.steps;
        return;
    }
    warmed_ = 0;
    seconds /= static_cast<double>(trial.steps);
    runner.seconds = runner.laps++ == 0 ? seconds : std::min(runner.seconds, seconds);
    timed_ += std::exchange(runner.was_timed, true) ? 0 : 1;
    if (++turn_ == heat_.size())
        end_lap();
}

void Tuner::end_lap() {
    turn_ = 0;
    auto const winner = heat_[leading()];
    if (winner.laps == laps_)
        heat_ = {winner};
    else
        std::erase_if(heat_, [&](Runner const& runner) { return runner.seconds > hopeless * winner.seconds; });
}

} // namespace suri::detail
