#pragma once

#include <suri/runtime/device.hpp>

namespace suri {

/// How a launch is divided: blocks in the grid, threads in a block, and elements for each thread.
template <int N>
    requires(N >= 1 && N <= 4)
struct WorkDiv {
    Vec<N> blocks = Vec<N>::all(1);
    Vec<N> threads = Vec<N>::all(1);
    Vec<N> elements = Vec<N>::all(1);
};

namespace detail {

/// Counts along the three axes that hardware has.
template <int N>
Vec<3> fold(Vec<N> const& counts) {
    auto folded = with_rank<3>(counts);
    if constexpr (N == 4)
        folded[2] = saturating_mul(counts[2], counts[3]);
    return folded;
}

/// Any kernel can have this many threads a block, even at the most registers that a thread can use.
inline constexpr Index gpu_block_threads = 256;

template <int M, int N>
WorkDiv<M> with_rank(WorkDiv<N> const& division) {
    return {with_rank<M>(division.blocks), with_rank<M>(division.threads), with_rank<M>(division.elements)};
}

WorkDiv<4> divide(Shape shape, AnyVec const& extents, DeviceProperties const& device);

/// Throws unless the device can run the division's first `rank` axes.
void check_division(TypeName kernel, WorkDiv<4> const& division, int rank, DeviceProperties const& device);

} // namespace detail

/// The division that `launch` chooses for `extents`. It has at least that many elements along each axis.
template <Backend Acc, int N>
WorkDiv<N> make_work_div(Device<Acc> const& device, Vec<N> const& extents) {
    return detail::with_rank<N>(detail::divide(Acc::shape, extents, properties(device)));
}

} // namespace suri
