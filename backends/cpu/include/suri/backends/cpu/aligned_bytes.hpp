#pragma once

#include <memory>
#include <new>

namespace suri::detail::cpu {

inline std::shared_ptr<void> aligned_bytes(std::size_t bytes, std::size_t alignment) {
    std::align_val_t const aligned{alignment};
    return {operator new(bytes, aligned), [aligned](void* data) { operator delete(data, aligned); }};
}

} // namespace suri::detail::cpu
