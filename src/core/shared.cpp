#include <suri/core/shared.hpp>

namespace suri::detail {

Counted::~Counted() = default;

void Counted::retain(Counted* counted) noexcept {
    if (counted != nullptr)
        __atomic_add_fetch(&counted->owners_, 1, __ATOMIC_RELAXED);
}

void Counted::release(Counted* counted) noexcept {
    if (counted != nullptr && __atomic_sub_fetch(&counted->owners_, 1, __ATOMIC_ACQ_REL) == 0)
        delete counted;
}

} // namespace suri::detail
