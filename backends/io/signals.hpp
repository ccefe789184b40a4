#pragma once

#include <atomic>
#include <csignal>
#include <cstddef>
#include <iterator>

namespace suri::detail {

/// While it lives, the signals that ask a job to stop are only noted. A second SIGINT ends the process.
class StopSignals {
public:
    StopSignals() {
        noted = false;
        struct sigaction action{};
        action.sa_handler = [](int) { noted = true; };
        for (std::size_t i = 0; i < std::size(numbers); ++i) {
            action.sa_flags = static_cast<int>(numbers[i] == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
            sigaction(numbers[i], &action, &before_[i]);
        }
    }
    StopSignals(StopSignals const&) = delete;
    StopSignals& operator=(StopSignals const&) = delete;

    ~StopSignals() {
        for (std::size_t i = 0; i < std::size(numbers); ++i)
            sigaction(numbers[i], &before_[i], nullptr);
    }

    bool any_came() const { return noted; }

private:
    static constexpr int numbers[] = {SIGTERM, SIGINT, SIGUSR1};
    static inline std::atomic<bool> noted = false;

    struct sigaction before_[std::size(numbers)]{};
};

} // namespace suri::detail
