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

/// One thread a block. Slabs of the slowest axes keep rows whole, and give each thread the memory that it first touched.
template <int N>
WorkDiv<N> divide_for_cpu(Vec<N> const& extents, Index processors) {
    constexpr Index blocks_for_balance = 16; // per processor, where they cannot all have the same
    constexpr Index line = 64;               // elements: no two threads write to one cache line
    WorkDiv<N> division{.elements = extents};
    Index wanted = processors;
    for (int axis = N - 1; axis >= 0; --axis) {
        Index const count = extents[axis];
        if (axis == 0 || count % wanted == 0 || count >= blocks_for_balance * wanted) {
            Index const each = ceil_div(count, wanted);
            division.elements[axis] = axis == 0 && each >= blocks_for_balance * line ? round_up(each, line) : each;
            break;
        }
        division.elements[axis] = 1;
        if (count > 1)
            wanted = ceil_div(wanted == processors ? blocks_for_balance * wanted : wanted, count);
    }
    division.blocks = ceil_div(extents, division.elements);
    return division;
}

/// Blocks of `threads` over `extents`, as far as the device allows; beyond that, threads take several elements.
template <int N>
WorkDiv<N> cover(Vec<N> const& extents, Vec<N> const& threads, DeviceProperties const& device) {
    auto blocks = ceil_div(extents, threads);
    for (int axis = 0; axis < N; ++axis)
        blocks[axis] = lesser(blocks[axis], axis < 3 ? device.max_blocks[axis] : device.max_blocks[2] / blocks[2]);
    return {blocks, threads, ceil_div(extents, blocks * threads)};
}

/// Any kernel can have this many threads a block, even at the most registers that a thread can use.
inline constexpr Index gpu_block_threads = 256;

template <int N>
WorkDiv<N> divide_for_gpu(Vec<N> const& extents, DeviceProperties const& device) {
    auto threads = Vec<N>::all(1);
    Index const most = lesser(gpu_block_threads, device.max_threads_per_block);
    for (int axis = 0; axis < N; ++axis)
        while (threads[axis] < extents[axis] && product(threads) * 2 <= most &&
               fold(threads)[lesser(axis, 2)] * 2 <= device.max_threads[lesser(axis, 2)])
            threads[axis] *= 2;
    return cover(extents, threads, device);
}

template <int N>
SURI_COLD void check_division(std::string_view (*kernel)(), WorkDiv<N> const& division, DeviceProperties const& device) {
    auto const& [blocks, threads, elements] = division;
    if (min(blocks, Vec<N>{}) != Vec<N>{} || holds_nothing(threads) || holds_nothing(elements))
        fail("launch of \"", kernel(), "\": ", blocks, " blocks of ", threads, " threads with ", elements,
             " elements each; blocks must be 0 or more, and threads and elements 1 or more");
    if (saturating_product(threads) > device.max_threads_per_block)
        fail("launch of \"", kernel(), "\": ", saturating_product(threads), " threads per block, but this device allows ",
             device.max_threads_per_block, "; use fewer threads or more elements per thread");
    if (max(fold(threads), device.max_threads) != device.max_threads)
        fail("launch of \"", kernel(), "\": blocks of ", threads, " threads, but this device allows ", device.max_threads,
             "; put the threads on the first axes");
    if (holds_nothing(blocks))
        return;
    if (max(fold(blocks), device.max_blocks) != device.max_blocks)
        fail("launch of \"", kernel(), "\": ", blocks, " blocks, but this device allows ", device.max_blocks,
             "; use more elements per thread, or launch on extents");
    if (saturating_mul(saturating_mul(saturating_product(blocks), product(threads)), saturating_product(elements)) ==
        overflow)
        fail("launch of \"", kernel(), "\": ", blocks, " blocks of ", threads, " threads with ", elements,
             " elements each overflow a 64-bit count; use fewer");
}

} // namespace detail

/// The division that `launch` chooses for `extents`. It has at least that many elements along each axis.
template <Backend Acc, int N>
WorkDiv<N> make_work_div(Device<Acc> const& device, Vec<N> const& extents) {
    detail::check_extents("launch", extents);
    if (detail::holds_nothing(extents))
        return {.blocks = {}};
    if constexpr (Acc::shape == Shape::gpu)
        return detail::divide_for_gpu(extents, properties(device));
    else
        return detail::divide_for_cpu(extents, properties(device).processors);
}

} // namespace suri
