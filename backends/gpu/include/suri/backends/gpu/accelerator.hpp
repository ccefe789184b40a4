#pragma once

#include <suri/kernel/accelerator.hpp>

namespace suri::detail::gpu {

/// Reads the hardware's registers. It has three axes, so a launch of four folds its last two into z.
template <class Api, int N, class I>
struct Accelerator {
    using Index = I;
    static constexpr int rank = N;
    static constexpr Shape shape = Shape::gpu;

    SURI_FN Vec<N, I> block_index() const { return position(Api::block_index(), blocks_along_z); }
    SURI_FN Vec<N, I> thread_index() const { return position(Api::thread_index(), threads_along_z); }
    SURI_FN Vec<N, I> blocks() const { return extents(Api::blocks(), blocks_along_z); }
    SURI_FN Vec<N, I> threads() const { return extents(Api::threads(), threads_along_z); }
    SURI_FN Vec<N, I> elements() const { return elements_per_thread; }

    Vec<N, I> elements_per_thread;
    int blocks_along_z;
    int threads_along_z;

private:
    SURI_FN static Vec<N, I> position(Vec<3, int> const& folded, [[maybe_unused]] int along_z) {
        if constexpr (N == 4)
            return {folded[0], folded[1], folded[2] % along_z, folded[2] / along_z};
        else
            return Vec<N, I>(with_rank<N>(folded));
    }

    SURI_FN static Vec<N, I> extents(Vec<3, int> const& folded, [[maybe_unused]] int along_z) {
        if constexpr (N == 4)
            return {folded[0], folded[1], along_z, folded[2] / along_z};
        else
            return Vec<N, I>(with_rank<N>(folded));
    }
};

} // namespace suri::detail::gpu
