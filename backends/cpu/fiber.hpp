#pragma once

#include "sanitizers.hpp"
#include "stacks.hpp"

#include <utility>

#ifdef SURI_HAS_BOOST_CONTEXT
// Boost's class `fiber` makes switches internally, of which the sanitizers could not be told. So this uses the layer
// below it.
#include <boost/context/detail/fcontext.hpp>
#else
#include <ucontext.h>
#endif

namespace suri::detail::cpu {

/// A fiber is a line of execution that runs only when another fiber of the same thread switches to it.
class Fiber {
public:
    /// Says whether TSan should treat the two sides of a switch as ordered. A concurrent fiber's accesses are hidden
    /// from TSan when it starts, and must be hidden again when it ends.
    enum class Ordering : bool { sequential, concurrent };

    /// Represents the line of execution that the calling thread is on now.
    Fiber();

    /// Makes a fiber that will call `main(argument)`. That function must not return, but end by calling `leave_for`.
    Fiber(Stack const& stack, void (*main)(void*), void* argument, Ordering order);

    Fiber(Fiber const&) = delete;
    Fiber& operator=(Fiber const&) = delete;
    ~Fiber();

    /// Returns when some fiber switches back.
    void switch_to(Fiber& other) {
        if (under_asan() || under_tsan()) [[unlikely]]
            return switch_with_sanitizers(other, &fake_stack_);
        jump(other);
    }

    void leave_for(Fiber& other) { switch_with_sanitizers(other, nullptr); }

    /// Prefetches the stack frames that the fiber will return through when it resumes.
    void prefetch() const {
#ifdef SURI_HAS_BOOST_CONTEXT
        for (int offset = 0; offset < 320; offset += 64)
            __builtin_prefetch(static_cast<char const*>(context_) + offset);
#endif
    }

    Stack const& stack() const { return stack_; }
    void set_name(char const* name) { __tsan_set_fiber_name(tsan_, name); }

private:
    void switch_with_sanitizers(Fiber& other, void** fake_stack);
    void finish_switch(void* fake_stack);
    void start();

#ifdef SURI_HAS_BOOST_CONTEXT
    static boost::context::detail::transfer_t save_previous(boost::context::detail::transfer_t from);

    // A plain jump is a call without a return, after which the processor mispredicts every return. `ontop_fcontext`
    // runs a function on the other fiber's stack, and that function's return restores the balance.
    [[gnu::always_inline]] void jump(Fiber& other) {
        other.previous_ = this;
        if (std::exchange(other.started_, true)) [[likely]]
            boost::context::detail::ontop_fcontext(other.context_, &other, &save_previous);
        else
            boost::context::detail::jump_fcontext(other.context_, &other);
    }

    bool started_ = true;
    void* context_ = nullptr;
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
    Ordering order_ = Ordering::sequential;
    void* fake_stack_ = nullptr;
    void* tsan_ = nullptr;
};

} // namespace suri::detail::cpu
