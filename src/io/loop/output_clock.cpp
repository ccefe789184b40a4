#include "output_clock.hpp"

#include <suri/core/error.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

double rounding_of(double time) {
    return 2 * DBL_EPSILON * std::abs(time);
}

} // namespace

/// A time may fall just short of a multiple of the interval. The first term allows for rounding, and the second for a
/// program that adds up its own time steps. The second stays far below one step, however late the time is.
double OutputClock::tolerance(double time) const {
    return rounding_of(time) + std::min(1e-10 * std::abs(time), 1e-3 * std::abs(dt_));
}

double OutputClock::period_at(double time) const {
    return std::floor((time + tolerance(time)) / interval_);
}

Index OutputClock::steps_before_output(double time) const {
    if (!(dt_ > 0))
        return 1;
    double const next = (period_at(time) + 1) * interval_;
    double const steps = std::ceil((next - time - 2 * tolerance(next)) / (dt_ + dt_error_));
    return steps > 1 ? static_cast<Index>(std::min(steps, 1e9)) : 1;
}

bool OutputClock::note_steps(double from, double to, Index steps) {
    dt_ = (to - from) / static_cast<double>(steps);
    dt_error_ = (rounding_of(from) + rounding_of(to)) / static_cast<double>(steps);
    has_moved_ |= to != from;
    if (!has_moved_ && ++idle_steps_ == 16)
        fail({"run_loop: output is to come at times, but the steps leave the grid's time as it is; add a tick, ",
              "or count the output in steps"});
    double const before = period_ && from == time_ ? *period_ : period_at(from);
    time_ = to;
    period_ = period_at(to);
    return *period_ > before;
}

} // namespace suri::detail
