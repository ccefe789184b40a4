#pragma once

#include "stacks.hpp"
#include <suri/backends/cpu/sanitizers.hpp>

#include <suri/simd/instructions.hpp>

#include <utility>

#ifdef SURI_HAS_BOOST_CONTEXT
// Boost's class `fiber` makes switches internally, of which the sanitizers could not be told. So this uses the layer
// below it.
#include <boost/context/detail/fcontext.hpp>
#else
#include <ucontext.h>
#endif

namespace suri::detail::cpu {

#if defined(__x86_64__) && !defined(__ILP32__)
inline constexpr bool has_quick_switch = true;
#else
inline constexpr bool has_quick_switch = false;
#endif

/// Saves the registers that a call must preserve on the present stack, and that stack's address at `from`. Then resumes
/// the stack `to`, where an earlier call of this function returns true.
///
/// Boost.Context also saves and restores the floating-point control words, which takes longer than all the rest.
bool switch_stacks(void** from, void* to);

/// A fiber is a line of execution that runs only when another fiber of the same thread switches to it.
class Fiber {
public:
    /// Represents the line of execution that the calling thread is on now. Fibers that switch to each other must agree
    /// on `is_quick`, which chooses `switch_stacks`. That function does not work with the sanitizers.
    explicit Fiber(bool is_quick);

    /// Makes a fiber that will call `main(argument)`. That function must not return, but end by calling `leave_for`. If
    /// the fiber is given a context of TSan, then TSan does not order it with other fibers.
    Fiber(bool is_quick, Stack const& stack, void (*main)(void*), void* argument, void* tsan_context);

    Fiber(Fiber const&) = delete;
    Fiber& operator=(Fiber const&) = delete;
    ~Fiber();

    /// Returns when some fiber switches back.
    void switch_to(Fiber& other) {
        if (is_quick_)
            switch_quickly(other);
        else if (under_asan() || under_tsan()) [[unlikely]]
            switch_with_sanitizers(other, &fake_stack_);
        else
            jump(other);
    }

    bool switch_quickly(Fiber const& other) { return switch_stacks(&resume_at_, other.resume_at_); }

    void leave_for(Fiber& other) { is_quick_ ? switch_to(other) : switch_with_sanitizers(other, nullptr); }

    /// Prefetches the stack frames that the fiber will use when it resumes.
    void prefetch() const {
        for (int offset = 0; offset < 256; offset += 64)
            detail::prefetch(resume_at_, offset);
    }

    Stack const& stack() const { return stack_; }

    /// This links a list of idle fibers, or a ring of running ones.
    Fiber* next = nullptr;
    /// In a ring, this fiber lies a few places further on.
    Fiber* soon = nullptr;

private:
    void switch_with_sanitizers(Fiber& other, void** fake_stack);
    void finish_switch(void* fake_stack);
    void start();

    void* resume_at_ = nullptr;
    bool is_quick_;

#ifdef SURI_HAS_BOOST_CONTEXT
    static boost::context::detail::transfer_t save_previous(boost::context::detail::transfer_t from);

    // A plain jump is a call without a return, after which the processor mispredicts every return. `ontop_fcontext`
    // runs a function on the other fiber's stack, and that function's return restores the balance.
    [[gnu::always_inline]] void jump(Fiber& other) {
        other.previous_ = this;
        if (std::exchange(other.started_, true)) [[likely]]
            boost::context::detail::ontop_fcontext(other.resume_at_, &other, &save_previous);
        else
            boost::context::detail::jump_fcontext(other.resume_at_, &other);
    }

    bool started_ = true;
#else
    [[gnu::always_inline]] void jump(Fiber& other) {
        other.previous_ = this;
        swapcontext(&context_, &other.context_);
    }

    ucontext_t context_{};
#endif

    Fiber* previous_ = nullptr;
    Stack stack_;
    void (*main_)(void*) = nullptr;
    void* argument_ = nullptr;
    bool is_concurrent_ = false;
    void* fake_stack_ = nullptr;
    void* tsan_ = nullptr;
};

} // namespace suri::detail::cpu
