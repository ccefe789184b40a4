// Finds the fastest of a few schedules by timing them. Every schedule gives the same bits, so the trials are real steps
// of a run, and all that a trial costs is the time by which it is slower than the best.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/schedule/tiles.hpp>

#include <vector>

namespace suri::detail {

struct Schedule {
    stencil::Tiles tiles{};
    CacheUse cache_use = CacheUse::plain;

    bool fuses() const { return tiles.steps > 0; }
    bool operator==(Schedule const&) const = default;
};

struct Candidate {
    Schedule schedule{};
    double predicted = 1; ///< This is the time of a step, in any unit that all candidates share.
    double setup = 0;     ///< Widening the halos for this schedule takes as long as so many steps.
    /// Without fusing, a trial first takes so many steps to fill the caches, and then times so many.
    Index warming_steps = 0;
    Index timed_steps = 1;
    bool is_rigid = false; ///< Every pass then has exactly the steps of the tiles, as a GPU's kernel is made for them.
};

struct Trial {
    Schedule schedule{};
    Index steps = 0; ///< If this is 0, there is nothing to try in the rest of the run.
};

/// Runs heats, in which the leader and some challengers take turns for a few laps. A challenger joins a heat only if
/// its expected cost is a small share of all steps so far, so a short run tries nothing, and a long run everything. The
/// tuner reads no clock: ranks that give it the same numbers get the same answers.
class Tuner {
public:
    /// The first candidate leads until another is faster. An `eager` tuner admits all challengers at once.
    explicit Tuner(std::vector<Candidate> const& candidates, bool eager = false);

    /// Admits the challengers that a run of `count` steps can afford.
    void begin_run(Index count);

    /// Returns the fastest schedule so far.
    Schedule leader() const { return heat_[leading()].schedule; }

    /// Returns the time of the leader's step, or 0 if it has not been timed.
    double seconds() const { return heat_[leading()].laps > 0 ? heat_[leading()].seconds : 0; }

    /// Returns all schedules that the present run may use.
    std::vector<Schedule> in_use() const;

    /// Returns what to run next, when `left` steps of the run are left. `record` must follow.
    Trial next_trial(Index left) const;
    void record(Trial const& trial, double seconds);

    /// Counts the schedules that have been timed.
    int timed() const { return timed_; }
    bool is_settled() const { return heat_.size() == 1 && waiting_.empty(); }

private:
    struct Runner : Candidate {
        int laps = 0;
        double seconds = 0; ///< This is the least time of a step in any lap.
        bool was_timed = false;
    };

    std::size_t leading() const;
    double expected_loss(Candidate const& challenger) const;
    void end_lap();

    std::vector<Runner> heat_;
    std::vector<Candidate> waiting_;
    std::size_t turn_ = 0;
    Index warmed_ = 0; ///< The present trial has taken so many of its warming steps.
    int laps_ = 0;     ///< The present heat has at most so many laps.
    int timed_ = 0;
    bool eager_;
    Index run_steps_ = 0;
    double steps_ = 0; ///< This counts the steps of all runs so far, with the present one.
    double spent_ = 0; ///< The challengers so far were expected to cost so many steps.
};

/// Returns the steps of the next pass, if `left` steps are to go in even passes of at most `most`.
inline int steps_of_pass(Index left, int most) {
    return static_cast<int>(ceil_div(left, ceil_div(left, Index{most})));
}

} // namespace suri::detail
