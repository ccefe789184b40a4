#include <suri/core/shared.hpp>

// A program may use TSan although this library was built without it. TSan then cannot see the count's atomics, and is
// told of them through these weak symbols. NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace suri::detail {

Counted::~Counted() = default;

void Counted::retain(Counted* counted) noexcept {
    if (counted != nullptr)
        __atomic_add_fetch(&counted->owners_, 1, __ATOMIC_RELAXED);
}

void Counted::release(Counted* counted) noexcept {
    if (counted == nullptr)
        return;
    if (__tsan_release != nullptr)
        __tsan_release(counted);
    if (__atomic_sub_fetch(&counted->owners_, 1, __ATOMIC_ACQ_REL) != 0)
        return;
    if (__tsan_acquire != nullptr)
        __tsan_acquire(counted);
    delete counted;
}

} // namespace suri::detail
