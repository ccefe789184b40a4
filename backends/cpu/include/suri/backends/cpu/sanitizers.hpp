// These functions tell ASan and TSan about fibers and memory. The symbols are weak, so Suri need not be built with
// either sanitizer.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, void const* bottom, std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, void const** old_bottom, std::size_t* old_size);
[[gnu::weak]] void __asan_poison_memory_region(void const volatile* address, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(void const volatile* address, std::size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_set_fiber_name(void* fiber, char const* name);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void AnnotateIgnoreWritesBegin(char const* file, int line);
[[gnu::weak]] void AnnotateIgnoreWritesEnd(char const* file, int line);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)

#ifdef __clang__
#define SURI_NO_SANITIZE __attribute__((disable_sanitizer_instrumentation))
#else
#define SURI_NO_SANITIZE __attribute__((no_sanitize("address", "thread")))
#endif

namespace suri::detail::cpu {

/// With this flag, TSan does not order the two sides of a switch of fibers.
inline constexpr unsigned tsan_no_sync = 1;

inline bool under_asan() {
    return __sanitizer_start_switch_fiber != nullptr;
}

inline bool under_tsan() {
    return __tsan_create_fiber != nullptr;
}

/// Hides the calling fiber's reads and writes from TSan, or shows them again.
inline void hide_from_tsan(bool hide) {
    (hide ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)(__FILE__, __LINE__);
}

/// If `applies`, hides the calling fiber's accesses from TSan until the end of the scope, or with `hide` false, shows
/// them.
class Hidden {
public:
    explicit Hidden(bool applies, bool hide = true) : applies_(applies), hide_(hide) {
        if (applies_)
            hide_from_tsan(hide_);
    }

    Hidden(Hidden const&) = delete;
    Hidden& operator=(Hidden const&) = delete;

    ~Hidden() {
        if (applies_)
            hide_from_tsan(!hide_);
    }

private:
    bool applies_;
    bool hide_;
};

} // namespace suri::detail::cpu
