#pragma once

#include <suri/core/process_wide.hpp>

#include <atomic>

namespace suri::detail {

/// How the process's latest run has begun, for files that do not know their grid.
struct SURI_PROCESS_WIDE Beginning {
    enum class Kind : std::uint8_t { unknown, afresh, restart };

    /// Loading a checkpoint restarts.
    static std::atomic<Kind>& latest() { return process_wide<Beginning>().kind; }

    std::atomic<Kind> kind = Kind::unknown;
};

/// Lives as long as a loop that has begun at step 0.
class FreshRun {
public:
    FreshRun() : before_(Beginning::latest().exchange(Beginning::Kind::afresh)) {}
    FreshRun(FreshRun const&) = delete;
    FreshRun& operator=(FreshRun const&) = delete;
    ~FreshRun() { Beginning::latest() = before_; }

private:
    Beginning::Kind before_;
};

} // namespace suri::detail
