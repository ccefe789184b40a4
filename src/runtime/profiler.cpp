#include <suri/core/process_wide.hpp>

#include <suri/core/error.hpp>
#include <suri/runtime/profiler.hpp>

#include <atomic>
#include <mutex>

namespace suri {
namespace detail {

/// Activities read the slots without taking the lock.
struct SURI_PROCESS_WIDE Profilers {
    struct Slot {
        std::atomic<Profiler*> profiler{nullptr};
        std::atomic<std::uint64_t> number{0};
    };

    void tell(std::uint64_t last, void (Profiler::*what)(Activity const&) noexcept, Activity const& activity) {
        for (auto& slot : slots)
            if (Profiler* const profiler = slot.profiler; profiler != nullptr && slot.number <= last)
                (profiler->*what)(activity);
    }

    std::atomic<std::uint64_t> added{0};
    std::mutex mutex;
    Slot slots[8];
};

ActivityScope::ActivityScope(Activity const& activity) noexcept
    : activity_(activity), profilers_added_(process_wide<Profilers>().added) {
    if (profilers_added_ > 0)
        process_wide<Profilers>().tell(profilers_added_, &Profiler::begin, activity_);
}

ActivityScope::~ActivityScope() {
    if (profilers_added_ > 0)
        process_wide<Profilers>().tell(profilers_added_, &Profiler::end, activity_);
}

} // namespace detail

void add_profiler(Profiler& profiler) {
    auto& all = detail::process_wide<detail::Profilers>();
    std::lock_guard const lock(all.mutex);
    for (auto& slot : all.slots) {
        if (slot.profiler == nullptr) {
            slot.number = all.added + 1;
            slot.profiler = &profiler;
            ++all.added;
            return;
        }
    }
    detail::fail({"add_profiler: eight profilers are listening already; remove one first"});
}

void remove_profiler(Profiler& profiler) noexcept {
    auto& all = detail::process_wide<detail::Profilers>();
    std::lock_guard const lock(all.mutex);
    for (auto& slot : all.slots)
        if (slot.profiler == &profiler)
            slot.profiler = nullptr;
}

} // namespace suri
