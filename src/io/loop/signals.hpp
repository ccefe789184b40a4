#pragma once

namespace suri::detail {

/// While any `StopSignals` exists on any thread, the signals that ask a job to stop are only recorded, and every
/// instance sees them. A second SIGINT ends the process.
class StopSignals {
public:
    StopSignals();
    StopSignals(StopSignals const&) = delete;
    StopSignals& operator=(StopSignals const&) = delete;
    /// The last instance raises a signal again if no loop has reported it. During stack unwinding it leaves the signal
    /// for the next `StopSignals` instead, so that the program can still report the exception.
    ~StopSignals();

    bool any_came() const;

    /// Records that a loop is reporting the signal to the program.
    void mark_reported() const;

private:
    int exceptions_before_;
};

} // namespace suri::detail
