// Turning invalid memory accesses into reports. Any other fault goes to the handler that was there before.
#pragma once

#include <csignal>
#include <memory>

namespace suri::detail::cpu {

/// Called in the signal handler, with the address. It returns if the fault is not its own.
using FaultHandler = void (*)(void* owner, void const* address);

/// From now on, for faults on any thread. Each call takes the signal back from whoever has claimed it since.
void watch_faults(FaultHandler handler = nullptr);

/// Comes first for the calling thread's faults, on a stack of its own, while it lasts.
class FaultScope {
public:
    FaultScope(FaultHandler handler, void* owner);
    FaultScope(FaultScope const&) = delete;
    FaultScope& operator=(FaultScope const&) = delete;
    ~FaultScope();

    void handle(void const* address) const { handler_(owner_, address); }

private:
    FaultHandler handler_;
    void* owner_;
    FaultScope* outer_;
    std::unique_ptr<std::byte[]> stack_;
    stack_t outer_stack_{};
};

} // namespace suri::detail::cpu
