// These functions give a kernel the memory that the threads of a block share.
#pragma once

#include <suri/kernel/accelerator.hpp>
#include <suri/kernel/checked_view.hpp>
#include <suri/simd/instructions.hpp>

namespace suri {

/// On any GPU, a kernel's `shared` variables may take at most this many bytes together.
inline constexpr Index max_static_shared_bytes = Index{48} << 10;
inline constexpr Index dynamic_shared_alignment = 128;

/// Returns the variable that the threads of a block share under the name `Tag`, as in
/// `shared<float[256], struct Tile>(acc)`. No constructor runs, and the contents are undefined when the block starts.
template <Bitwise T, class Tag, Accelerator A>
SURI_FN T& shared(A const& acc) {
    static_assert(sizeof(T) <= max_static_shared_bytes,
                  "a shared variable holds at most 48 KiB; set shared_bytes in the WorkDiv and call dynamic_shared");
    return acc.template shared<T, Tag>();
}

/// Returns the `shared_bytes` that the work division gives each block, as an array of `T` with undefined contents.
template <Bitwise T, Accelerator A>
    requires(alignof(T) <= dynamic_shared_alignment)
SURI_FN detail::KernelView<A::checked, T, 1, typename A::Index> dynamic_shared(A const& acc) {
    auto const bytes = acc.dynamic_shared();
    return {reinterpret_cast<T*>(bytes.data()), bytes.extents()[0] / Index{sizeof(T)}};
}

/// Asks the processor to start loading the global memory that lies `bytes_ahead` beyond `address`. That memory need not
/// exist.
SURI_FN void prefetch(void const* address, Index bytes_ahead = 0) {
    detail::prefetch(address, bytes_ahead);
}

namespace backend {

/// Provides storage for a `T`, without running its constructor.
template <class T>
struct Storage {
    SURI_FN T& value() { return *reinterpret_cast<T*>(bytes); }

    alignas(T) std::byte bytes[sizeof(T)];
};

} // namespace backend
} // namespace suri
