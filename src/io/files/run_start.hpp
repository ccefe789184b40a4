#pragma once

#include <suri/core/process_wide.hpp>

#include <atomic>

namespace suri::detail {

/// Records how the process's latest run began. A `Series` needs this, but has no grid to ask.
struct SURI_PROCESS_WIDE RunStart {
    enum class Kind : std::uint8_t { unknown, fresh, restart };

    /// Loading a checkpoint sets this to `restart`.
    static std::atomic<Kind>& latest() { return process_wide<RunStart>().kind; }

    std::atomic<Kind> kind = Kind::unknown;
};

/// Marks the run as fresh for as long as a loop that began at step 0 is running.
class FreshRun {
public:
    FreshRun() : before_(RunStart::latest().exchange(RunStart::Kind::fresh)) {}
    FreshRun(FreshRun const&) = delete;
    FreshRun& operator=(FreshRun const&) = delete;
    ~FreshRun() { RunStart::latest() = before_; }

private:
    RunStart::Kind before_;
};

} // namespace suri::detail
