#include "fiber.hpp"

#include <algorithm>
#include <cstdint>

// The functions that switch fibers must not be instrumented, because a jump bypasses the frames that TSan would record.
namespace suri::detail::cpu {

#if defined(__x86_64__) && !defined(__ILP32__)
#define SURI_NAKED __attribute__((naked, no_stack_protector, no_instrument_function)) SURI_NO_SANITIZE

// It ends in a jump, because the processor would predict a return to the caller, and the other fiber often waits
// somewhere else.
SURI_NAKED bool switch_stacks(void** /*from*/, void* /*to*/) {
    asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "pop %rcx; mov $1, %eax; jmp *%rcx");
}

namespace {

SURI_NAKED void enter_stack() {
    asm("mov %r15, %rdi; jmp *%r14");
}

/// Makes the stack look as if it had called `switch_stacks`, such that it resumes by calling `main(argument)`.
void* prepare_stack(Stack const& stack, void (*main)(void*), void* argument) {
    // The null words at the top are the return address and frame pointer that end a backtrace.
    auto* const frame = reinterpret_cast<void**>(stack.bottom + stack.bytes) - 8;
    std::fill_n(frame, 8, nullptr);
    frame[0] = argument;
    frame[1] = reinterpret_cast<void*>(main);
    frame[6] = reinterpret_cast<void*>(&enter_stack);
    return static_cast<void*>(frame);
}

} // namespace

#undef SURI_NAKED
#else
bool switch_stacks(void** /*from*/, void* /*to*/) {
    __builtin_trap();
}

namespace {

void* prepare_stack(Stack const& /*stack*/, void (* /*main*/)(void*), void* /*argument*/) {
    __builtin_trap();
}

} // namespace
#endif

Fiber::Fiber(bool is_quick) : is_quick_(is_quick), tsan_(under_tsan() ? __tsan_get_current_fiber() : nullptr) {}

Fiber::Fiber(bool is_quick, Stack const& stack, void (*main)(void*), void* argument, void* tsan_context)
    : is_quick_(is_quick), stack_(stack), main_(main), argument_(argument), is_concurrent_(tsan_context != nullptr),
      tsan_(under_tsan() && !is_concurrent_ ? __tsan_create_fiber(0) : tsan_context) {
    if (is_quick) {
        resume_at_ = prepare_stack(stack, main, argument);
        return;
    }
#ifdef SURI_HAS_BOOST_CONTEXT
    struct Entry {
        SURI_NO_SANITIZE static void call(boost::context::detail::transfer_t from) {
            static_cast<Fiber*>(save_previous(from).data)->start();
        }
    };
    started_ = false;
    resume_at_ = boost::context::detail::make_fcontext(stack.bottom + stack.bytes, stack.bytes, &Entry::call);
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
    static_cast<Fiber*>(from.data)->previous_->resume_at_ = from.fctx;
    return from;
}
#endif

Fiber::~Fiber() {
    if (main_ != nullptr && !is_concurrent_ && under_tsan())
        __tsan_destroy_fiber(tsan_);
}

SURI_NO_SANITIZE void Fiber::switch_with_sanitizers(Fiber& other, void** fake_stack) {
    if (under_asan())
        __sanitizer_start_switch_fiber(fake_stack, other.stack_.bottom, other.stack_.bytes);
    if (under_tsan() && other.tsan_ != tsan_)
        __tsan_switch_to_fiber(other.tsan_, is_concurrent_ || other.is_concurrent_ ? tsan_no_sync : 0);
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
    main_(argument_);
}

} // namespace suri::detail::cpu
