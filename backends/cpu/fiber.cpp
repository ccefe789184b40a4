#include "fiber.hpp"

#include <cstdint>

// The functions that switch fibers must not be instrumented, because a jump bypasses the frames that TSan would record.
#ifdef __clang__
#define SURI_NO_SANITIZE __attribute__((disable_sanitizer_instrumentation))
#else
#define SURI_NO_SANITIZE __attribute__((no_sanitize("address", "thread")))
#endif

namespace suri::detail::cpu {

Fiber::Fiber() : tsan_(under_tsan() ? __tsan_get_current_fiber() : nullptr) {}

Fiber::Fiber(Stack const& stack, void (*main)(void*), void* argument, Ordering order)
    : stack_(stack), main_(main), argument_(argument), order_(order),
      tsan_(under_tsan() ? __tsan_create_fiber(0) : nullptr) {
#ifdef SURI_HAS_BOOST_CONTEXT
    struct Entry {
        SURI_NO_SANITIZE static void call(boost::context::detail::transfer_t from) {
            static_cast<Fiber*>(save_previous(from).data)->start();
        }
    };
    started_ = false;
    context_ = boost::context::detail::make_fcontext(stack.bottom + stack.bytes, stack.bytes, &Entry::call);
#else
    struct Entry {
        SURI_NO_SANITIZE static void call(unsigned high, unsigned low) {
            reinterpret_cast<Fiber*>(std::uintptr_t{high} << 32U | low)->start(); // NOLINT(performance-no-int-to-ptr)
        }
    };
    getcontext(&context_);
    context_.uc_stack = {.ss_sp = stack.bottom, .ss_flags = 0, .ss_size = stack.bytes};
    auto const self = reinterpret_cast<std::uintptr_t>(this);
    makecontext(&context_, reinterpret_cast<void (*)()>(&Entry::call), 2, static_cast<unsigned>(self >> 32U),
                static_cast<unsigned>(self));
#endif
}

#ifdef SURI_HAS_BOOST_CONTEXT
SURI_NO_SANITIZE boost::context::detail::transfer_t Fiber::save_previous(boost::context::detail::transfer_t from) {
    static_cast<Fiber*>(from.data)->previous_->context_ = from.fctx;
    return from;
}
#endif

Fiber::~Fiber() {
    if (main_ != nullptr && under_tsan())
        __tsan_destroy_fiber(tsan_);
}

SURI_NO_SANITIZE void Fiber::switch_with_sanitizers(Fiber& other, void** fake_stack) {
    constexpr unsigned no_sync = 1;
    if (under_asan())
        __sanitizer_start_switch_fiber(fake_stack, other.stack_.bottom, other.stack_.bytes);
    if (fake_stack == nullptr && order_ == Ordering::concurrent)
        hide_from_tsan(false);
    if (under_tsan())
        __tsan_switch_to_fiber(other.tsan_,
                               order_ == Ordering::concurrent || other.order_ == Ordering::concurrent ? no_sync : 0);
    jump(other);
    finish_switch(fake_stack_);
}

SURI_NO_SANITIZE void Fiber::finish_switch(void* fake_stack) {
    if (!under_asan())
        return;
    void const* bottom = nullptr;
    std::size_t bytes = 0;
    __sanitizer_finish_switch_fiber(fake_stack, &bottom, &bytes);
    // Only ASan knows where an operating-system thread's own stack lies.
    if (previous_->main_ == nullptr)
        previous_->stack_ = {static_cast<std::byte*>(const_cast<void*>(bottom)), bytes};
}

SURI_NO_SANITIZE void Fiber::start() {
    finish_switch(nullptr);
    if (order_ == Ordering::concurrent)
        hide_from_tsan(true);
    main_(argument_);
}

} // namespace suri::detail::cpu

#undef SURI_NO_SANITIZE
