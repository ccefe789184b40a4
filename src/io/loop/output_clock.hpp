#pragma once

#include <suri/core/integer.hpp>

#include <optional>

namespace suri::detail {

/// Finds the first step that reaches each multiple of an interval of the grid's time.
class OutputClock {
public:
    explicit OutputClock(double interval) : interval_(interval) {}

    /// Returns how many steps from `time` cannot pass the next output, if they are as long as the last steps.
    Index steps_before_output(double time) const;

    /// Notes that so many steps have led from one time to another. Returns whether output is due.
    bool note_steps(double from, double to, Index steps);

    /// Call this when the time step may have changed.
    void forget_time_step() { dt_ = 0; }

private:
    double tolerance(double time) const;
    double period_at(double time) const;

    double interval_;
    std::optional<double> period_; ///< This is the number of whole intervals up to `time_`.
    double time_ = 0;
    double dt_ = 0;
    double dt_error_ = 0;
    bool has_moved_ = false;
    Index idle_steps_ = 0;
};

} // namespace suri::detail
