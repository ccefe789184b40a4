#include "signals.hpp"

#include <suri/core/process_wide.hpp>

#include <suri/core/error.hpp>

#include <array>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <utility>

namespace suri::detail {

struct SURI_PROCESS_WIDE SignalState {
    struct Handled {
        int number;
        struct sigaction before{};
    };

    std::atomic<int> noted = 0;
    std::mutex mutex;
    int users = 0;
    bool is_reported = false;
    std::array<Handled, 4> handled{{{SIGTERM}, {SIGINT}, {SIGUSR1}, {SIGHUP}}};
};

StopSignals::StopSignals() : exceptions_before_(std::uncaught_exceptions()) {
    auto& state = process_wide<SignalState>();
    std::lock_guard const lock(state.mutex);
    if (state.users++ > 0)
        return;
    struct sigaction action{};
    action.sa_handler = [](int number) { process_wide<SignalState>().noted = number; };
    for (auto& [number, before] : state.handled) {
        action.sa_flags = static_cast<int>(number == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
        sigaction(number, nullptr, &before);
        if (number != SIGHUP || before.sa_handler != SIG_IGN) // Under nohup, the job should go on.
            sigaction(number, &action, nullptr);
    }
}

StopSignals::~StopSignals() {
    auto& state = process_wide<SignalState>();
    std::unique_lock lock(state.mutex);
    if (--state.users > 0)
        return;
    for (auto const& [number, before] : state.handled)
        sigaction(number, &before, nullptr);
    bool const is_reported = std::exchange(state.is_reported, false);
    if (!is_reported && std::uncaught_exceptions() > exceptions_before_) {
        if (state.noted != 0)
            warn(
                {"signal ", state.noted.load(), " came during a run loop that has failed; it will stop the next loop"});
        return;
    }
    int const number = state.noted.exchange(0);
    lock.unlock();
    if (number != 0 && !is_reported)
        std::raise(number);
}

bool StopSignals::any_came() const {
    return process_wide<SignalState>().noted != 0;
}

void StopSignals::mark_reported() const {
    auto& state = process_wide<SignalState>();
    std::lock_guard const lock(state.mutex);
    state.is_reported = true;
}

} // namespace suri::detail
