#pragma once

#include <suri/grid/grid_state.hpp>

#include <optional>
#include <utility>

namespace suri::detail {

/// Tracks a loop's place among the loops that run on this thread. A loop inside the step or the output of another loop
/// on the same grid counts its steps from zero, and leaves the outer count as it is.
class LoopNesting {
public:
    LoopNesting(GridState& grid, bool saves) : grid_(grid), saves_(saves) {
        for (auto const* loop = outer_; loop != nullptr; loop = loop->outer_) {
            is_within_saved_loop_ |= loop->saves_;
            if (&loop->grid_ == &grid && !outer_count_)
                outer_count_ = std::exchange(grid.loop_steps, 0);
        }
    }
    LoopNesting(LoopNesting const&) = delete;
    LoopNesting& operator=(LoopNesting const&) = delete;

    ~LoopNesting() {
        grid_.loop_steps = outer_count_.value_or(grid_.loop_steps);
        grid_.step_after_loop = grid_.step;
        innermost = outer_;
    }

    static bool has_loop(GridState const& grid) {
        auto const* loop = innermost;
        while (loop != nullptr && &loop->grid_ != &grid)
            loop = loop->outer_;
        return loop != nullptr;
    }

    /// An outer loop can save only a whole step, so an inner loop that has nothing to save runs to its end.
    bool may_stop_at_signal() const { return saves_ || !is_within_saved_loop_; }

    void within_step(auto const& step) {
        is_in_step_ = true;
        step();
        is_in_step_ = false;
    }

    void interrupt_outer_loops() const {
        for (auto* loop = outer_; loop != nullptr; loop = loop->outer_)
            loop->is_interrupted_ |= loop->is_in_step_;
    }

    /// Returns whether an inner loop has stopped early, and left this loop's step unfinished.
    bool is_interrupted() const { return is_interrupted_; }

private:
    static inline thread_local LoopNesting* innermost = nullptr;

    GridState& grid_;
    bool saves_;
    LoopNesting* outer_ = std::exchange(innermost, this);
    std::optional<Index> outer_count_;
    bool is_within_saved_loop_ = false;
    bool is_in_step_ = false;
    bool is_interrupted_ = false;
};

} // namespace suri::detail
