#pragma once

#include "execution.hpp"

#include <unordered_map>

namespace suri::detail::fibers {

/// Checks what the threads of one launch do to memory outside their block.
class LaunchChecker final : public cpu::Checker {
public:
    LaunchChecker(cpu::KernelCall const& call, Execution& execution, int its_device, std::uint64_t its_seed);

    void adopt_thread() override;
    void switch_to(cpu::Caller caller) override;
    void on_atomic(cpu::Caller caller, cpu::AtomicAccess const& access) override;
    void on_fence() override;
    void on_stall() override;
    void on_questions(bool position, bool share) override;
    std::string describe_fault(void const* address) override;
    std::string label_at(void const* address) override;

    /// Throws if the launch as a whole has made a mistake.
    void finish() const;

private:
    struct AtomicUse {
        cpu::Caller caller;
        cpu::AtomicAccess access;
    };

    cpu::KernelCall const& call_;
    Execution& execution_;
    /// For each address, this holds the atomics since the last fence. Two of each kind are enough.
    std::unordered_map<void const*, std::vector<AtomicUse>> atomics_;
    bool asked_position_ = false;
    bool asked_share_ = false;
};

} // namespace suri::detail::fibers
