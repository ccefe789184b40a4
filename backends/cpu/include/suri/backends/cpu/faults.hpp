// These functions turn invalid memory accesses into reports. Any other fault goes to the handler that was installed
// before.
#pragma once

#include <csignal>
#include <memory>

namespace suri::detail::cpu {

/// The signal handler calls this with the invalid address. It returns only if it does not recognise the fault.
using FaultHandler = void (*)(void* owner, void const* address);

/// Installs the signal handler, again if someone else has replaced it. From now on `resolve`, unless it is null, is the
/// first to be asked about a fault on any thread. If it returns true, the access is tried again.
void watch_faults(bool (*resolve)(void const* address) = nullptr);

/// Until the end of the scope, its handler is asked about the calling thread's faults. The handler runs
/// on a separate stack, so that it survives a stack overflow.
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
