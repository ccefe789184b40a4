#pragma once

namespace suri::detail {

/// While any of these lives, on any thread, the signals that ask a job to stop are only noted, and all of them see the
/// note. A second SIGINT ends the process.
class StopSignals {
public:
    StopSignals();
    StopSignals(StopSignals const&) = delete;
    StopSignals& operator=(StopSignals const&) = delete;
    /// The last one raises again a signal that nobody has answered. If an exception is on its way, the signal waits for
    /// the next `StopSignals` instead, so that the program can still report the exception.
    ~StopSignals();

    bool any_came() const;

    /// Notes that the program is being told of the signal.
    void answer() const;

private:
    int exceptions_before_;
};

} // namespace suri::detail
