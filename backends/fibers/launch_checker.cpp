#include "launch_checker.hpp"

#include "simulator.hpp"
#include <suri/backends/cpu/kernel_error.hpp>

#include <suri/backends/fibers.hpp>

#include <cstdio>

namespace suri::detail::fibers {

LaunchChecker::LaunchChecker(cpu::KernelCall const& call, Execution& execution, int its_device, std::uint64_t its_seed)
    : call_(call), execution_(execution) {
    auto const properties = AccFibers::properties(its_device);
    device = its_device;
    warp_size = properties.warp_size;
    max_shared_bytes = properties.max_shared_bytes;
    seed = its_seed;
}

void LaunchChecker::adopt_thread() {
    Execution::of_this_thread() = &execution_;
}

void LaunchChecker::switch_to(cpu::Caller caller) {
    auto const last = std::exchange(execution_.caller, caller);
    if (auto const overrun = last.thread >= 0 ? execution_.find_near_overrun() : ""; !overrun.empty())
        throw cpu::KernelError(call_, last, join({"it ", overrun}));
}

void LaunchChecker::on_atomic(cpu::Caller caller, cpu::AtomicAccess const& access) {
    execution_.note_atomic(access.address, access.bytes);
    auto& uses = atomics_[access.address];
    int alike = 0;
    for (auto const& [other, theirs] : uses) {
        bool const is_narrow = access.scope == Scope::block;
        if (other.block != caller.block && (access.writes || theirs.writes) &&
            (is_narrow || theirs.scope == Scope::block))
            throw cpu::KernelError(
                call_, caller,
                join({"its atomic at ", cpu::text_of(access.where), " uses the same address as that of ",
                      cpu::caller_name(call_, other), " at ", cpu::text_of(theirs.where),
                      ", but Scope::block protects only within one block; give both Scope::device"}));
        if (theirs.writes == access.writes && (theirs.scope == Scope::block) == is_narrow)
            alike += other.block == caller.block ? 2 : 1;
    }
    // Of two blocks that have done the same, one differs from any block that comes later.
    if (alike < 2)
        uses.push_back({caller, access});
}

// With a fence, one block can hand memory over to another, or to the host or another queue.
void LaunchChecker::on_fence() {
    if (!atomics_.empty())
        atomics_ = {};
    execution_.note_fence();
}

void LaunchChecker::on_stall() {
    execution_.stop_watching();
}

void LaunchChecker::on_questions(bool position, bool share) {
    asked_position_ = asked_position_ || position;
    asked_share_ = asked_share_ || share;
}

std::string LaunchChecker::describe_fault(void const* address) {
    char text[32];
    std::snprintf(text, sizeof text, "%p", address);
    std::lock_guard const lock(simulator().mutex);
    auto const mapping = simulator().find_near(address);
    return join({"it touched the invalid address ", std::string_view(text),
                 mapping ? join({", outside a buffer, at ", mapping->describe(address),
                                 "; check the index against the buffer's size"})
                         : "; a pointer is null, far outside its buffer, or points into a released one"});
}

std::string LaunchChecker::label_at(void const* address) {
    std::lock_guard const lock(simulator().mutex);
    auto const mapping = simulator().find(address);
    return mapping ? mapping->label : "";
}

void LaunchChecker::finish() const {
    auto const& [blocks, threads, elements, shared_bytes] = call_.division;
    if (call_.on_extents && asked_position_ && !asked_share_ && product(blocks * threads * elements) > 1)
        throw Error(cpu::unshared_elements(call_));
}

} // namespace suri::detail::fibers
