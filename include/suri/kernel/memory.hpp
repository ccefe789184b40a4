// The memory that the threads of a block share.
#pragma once

#include <suri/kernel/accelerator.hpp>
#include <suri/kernel/checked_view.hpp>
#include <suri/simd/instructions.hpp>

namespace suri {

/// The most that a kernel's `shared` variables may take together on any GPU.
inline constexpr Index max_static_shared_bytes = Index{48} << 10;
inline constexpr Index dynamic_shared_alignment = 128;

/// The variable that the threads of a block share under the name `Tag`: `shared<float[256], struct Tile>(acc)`.
/// No constructor runs, and its contents are undefined when the block starts.
template <Bitwise T, class Tag, Accelerator A>
SURI_FN T& shared(A const& acc) {
    static_assert(sizeof(T) <= max_static_shared_bytes,
                  "a shared variable holds at most 48 KiB; set shared_bytes in the WorkDiv and call dynamic_shared");
    return acc.template shared<T, Tag>();
}

/// The `shared_bytes` that the work division gives each block, as an array of `T` with undefined contents.
template <Bitwise T, Accelerator A>
    requires(alignof(T) <= dynamic_shared_alignment)
SURI_FN detail::KernelView<A::checked, T, 1, typename A::Index> dynamic_shared(A const& acc) {
    auto const bytes = acc.dynamic_shared();
    return {reinterpret_cast<T*>(bytes.data()), bytes.extents()[0] / Index{sizeof(T)}};
}

/// A hint to start loading the global memory `bytes_ahead` of `address`, which need not exist.
SURI_FN void prefetch(void const* address, Index bytes_ahead = 0) {
    detail::prefetch(address, bytes_ahead);
}

namespace backend {

/// Room for a `T`, with no constructor to run.
template <class T>
struct Storage {
    SURI_FN T& value() { return *reinterpret_cast<T*>(bytes); }

    alignas(T) std::byte bytes[sizeof(T)];
};

} // namespace backend
} // namespace suri
