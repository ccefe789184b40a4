#pragma once

#include <suri/core/integer.hpp>

namespace suri::detail {

/// Reports a loop's progress on standard error: as a bar at a terminal, and otherwise in lines that grow rarer.
class Progress {
public:
    Progress(bool shown, Index steps, double bytes_per_step);
    Progress(Progress const&) = delete;
    Progress& operator=(Progress const&) = delete;
    /// Ends the bar's line.
    ~Progress();

    /// Returns how long a batch of steps should take.
    double batch_seconds() const { return terminal_ ? 0.25 : 1; }

    /// `pace` is the seconds per step, including output and checkpoints.
    void show(Index done, double elapsed, double seconds_per_step, double pace, bool is_last);

private:
    bool shown_;
    bool terminal_;
    Index steps_;
    double bytes_per_step_;
    double next_line_ = 1;
    bool line_is_open_ = false;
};

} // namespace suri::detail
