#include <suri/backends/cpu/faults.hpp>

#include <atomic>
#include <cerrno>
#include <mutex>

#include <ucontext.h>

namespace suri::detail::cpu {
namespace {

thread_local FaultScope* innermost_scope = nullptr;
std::atomic<bool (*)(void const*)> resolver{nullptr};
std::mutex installing;
struct sigaction previous_action{};

void on_fault(int signal, siginfo_t* information, void* context) {
    // A handler may switch to another fiber and never return, so the signal mask is restored first.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
    bool const sent = information->si_code <= 0;
    int const error = errno;
    if (auto* const resolve = resolver.load(); !sent && resolve != nullptr && resolve(information->si_addr)) {
        errno = error;
        return;
    }
    if (!sent && innermost_scope != nullptr)
        innermost_scope->handle(information->si_addr);

    // The fault is not ours, so the previous handler is reinstalled, and gets it when the access is repeated on return.
    // If that handler passes the fault back here, the default action ends the program.
    sigaction(signal, &previous_action, nullptr);
    previous_action = {};
    if (sent)
        raise(signal);
}

} // namespace

void watch_faults(bool (*resolve)(void const* address)) {
    if (resolve != nullptr)
        resolver = resolve;
    std::lock_guard const lock(installing);
    struct sigaction present{};
    sigaction(SIGSEGV, nullptr, &present);
    if (present.sa_sigaction == &on_fault)
        return;
    previous_action = present;
    struct sigaction ours{};
    ours.sa_sigaction = &on_fault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &ours, nullptr);
}

FaultScope::FaultScope(FaultHandler handler, void* owner) : handler_(handler), owner_(owner), outer_(innermost_scope) {
    constexpr std::size_t bytes = std::size_t{96} << 10U;
    stack_.reset(new std::byte[bytes]);
    stack_t const ours{.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = bytes};
    sigaltstack(&ours, &outer_stack_);
    watch_faults();
    innermost_scope = this;
}

FaultScope::~FaultScope() {
    innermost_scope = outer_;
    sigaltstack(&outer_stack_, nullptr);
}

} // namespace suri::detail::cpu
