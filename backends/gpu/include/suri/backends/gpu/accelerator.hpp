#pragma once

#include <suri/kernel/accelerator.hpp>
#include <suri/kernel/view.hpp>

namespace suri::detail::gpu {

/// Stands in for the intrinsics in a file that the host's compiler builds, and that therefore launches no kernels.
struct NoIntrinsics {
    static int warp_size();
    static void sync_block(Where where);
};

/// Reads a thread's position from the hardware's registers. The hardware has three axes, so a launch of four folds its
/// last two into z.
template <class Api, int N, class Idx>
struct Accelerator : Api::Intrinsics {
    using Index = Idx;
    static constexpr int rank = N;
    static constexpr Shape shape = Shape::gpu;
    static constexpr bool checked = false;

    SURI_FN Vec<N, Idx> block_index() const { return position(this->block_id(), blocks_along_z); }
    SURI_FN Vec<N, Idx> thread_index() const { return position(this->thread_id(), threads_along_z); }
    SURI_FN Vec<N, Idx> blocks() const { return extents(this->grid_size(), blocks_along_z); }
    SURI_FN Vec<N, Idx> threads() const { return extents(this->block_size(), threads_along_z); }
    SURI_FN Vec<N, Idx> elements() const { return elements_per_thread; }
    SURI_FN View<std::byte> dynamic_shared() const { return {this->dynamic_shared_data(), shared_bytes}; }

    Vec<N, Idx> elements_per_thread;
    int blocks_along_z;
    int threads_along_z;
    int shared_bytes;

private:
    SURI_FN static Vec<N, Idx> position(Vec<3, unsigned> const& folded, [[maybe_unused]] int along_z) {
        if constexpr (N == 4)
            return {folded[0], folded[1], static_cast<int>(folded[2]) % along_z, static_cast<int>(folded[2]) / along_z};
        else
            return Vec<N, Idx>(with_rank<N>(folded));
    }

    SURI_FN static Vec<N, Idx> extents(Vec<3, unsigned> const& folded, [[maybe_unused]] int along_z) {
        if constexpr (N == 4)
            return {folded[0], folded[1], along_z, static_cast<int>(folded[2]) / along_z};
        else
            return Vec<N, Idx>(with_rank<N>(folded));
    }
};

} // namespace suri::detail::gpu
