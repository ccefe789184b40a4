// The handle that a kernel receives as its first argument. A backend models it; kernels use the free functions.
//
//   A::rank              the number of axes of the launch, 1 to 4
//   A::Index             the signed integer type of its positions
//   A::shape             how threads share elements
//   acc.block_index()    this block's position in the grid          each a Vec<A::rank, A::Index>
//   acc.thread_index()   this thread's position in its block
//   acc.blocks()         blocks in the grid
//   acc.threads()        threads in a block
//   acc.elements()       elements for each thread
#pragma once

#include <suri/core/vec.hpp>

namespace suri {

/// The kind of hardware that a backend's work divisions and memory accesses suit.
enum class Shape : std::uint8_t {
    cpu, ///< Few threads, each on contiguous elements, a vector register at a time.
    gpu, ///< Many threads, neighbouring ones on neighbouring elements.
};

template <class A>
concept Accelerator = std::signed_integral<typename A::Index> && requires(A const& acc) {
    { A::shape } -> std::convertible_to<Shape>;
    { acc.block_index() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.thread_index() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.blocks() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.threads() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.elements() } -> std::same_as<Vec<A::rank, typename A::Index>>;
};

} // namespace suri
