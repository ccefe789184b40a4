#pragma once

#include <suri/runtime/device.hpp>

namespace suri {

/// Divides a launch into blocks in the grid, threads in a block, and elements for each thread.
template <int N>
    requires(N >= 1 && N <= 4)
struct WorkDiv {
    Vec<N> blocks = Vec<N>::all(1);
    Vec<N> threads = Vec<N>::all(1);
    Vec<N> elements = Vec<N>::all(1);
    /// Each block gets this many bytes of `dynamic_shared` memory.
    Index shared_bytes = 0;
};

namespace detail {

/// Returns the counts along the three axes that a GPU has. A fourth axis is multiplied into the third.
template <int N>
Vec<3> fold_to_three_axes(Vec<N> const& counts) {
    auto folded = with_rank<3>(counts);
    if constexpr (N == 4)
        folded[2] = saturating_mul(counts[2], counts[3]);
    return folded;
}

/// Any kernel can have this many threads in a block, even if each thread uses the most registers that it can.
inline constexpr Index gpu_block_threads = 256;

template <int M, int N>
WorkDiv<M> with_rank(WorkDiv<N> const& division) {
    return {with_rank<M>(division.blocks), with_rank<M>(division.threads), with_rank<M>(division.elements),
            division.shared_bytes};
}

WorkDiv<4> choose_division(Shape shape, AnyVec const& extents, DeviceProperties const& device,
                           KernelProperties const& kernel);

/// Throws unless the device can run the division's first `rank` axes.
void check_division(std::string_view label, WorkDiv<4> const& division, int rank, DeviceProperties const& device,
                    KernelProperties const& kernel);

} // namespace detail

/// Returns the division that `launch` chooses for `extents`. It has at least that many elements along each axis.
template <Backend Acc, int N>
WorkDiv<N> make_work_div(Device<Acc> const& device, Vec<N> const& extents, KernelProperties const& kernel = {}) {
    return detail::with_rank<N>(detail::choose_division(Acc::shape, extents, properties(device), kernel));
}

/// Returns a division for a kernel that calls `logical_threads`. A block has that many threads on a GPU, and one on a
/// CPU.
template <Backend Acc, int N, Integer J>
WorkDiv<N> make_block_div(Device<Acc> const& /*device*/, Vec<N, J> const& blocks, Index logical_threads,
                          Index shared_bytes = 0) {
    return {.blocks = Vec<N>(blocks),
            .threads = detail::with_rank<N>(Vec<1>(Acc::shape == Shape::gpu ? logical_threads : 1)),
            .shared_bytes = shared_bytes};
}

/// The logical threads may have several axes. The block then has their product.
template <Backend Acc, int N, Integer J, int M, Integer K>
    requires(M > 1)
WorkDiv<N> make_block_div(Device<Acc> const& device, Vec<N, J> const& blocks, Vec<M, K> const& logical_threads,
                          Index shared_bytes = 0) {
    return make_block_div(device, blocks, product(Vec<M>(logical_threads)), shared_bytes);
}

template <Backend Acc>
WorkDiv<1> make_block_div(Device<Acc> const& device, Integer auto blocks, Index logical_threads,
                          Index shared_bytes = 0) {
    return make_block_div(device, Vec<1>(blocks), logical_threads, shared_bytes);
}

} // namespace suri
