// A kernel receives a handle as its first argument. A backend provides the handle's type `A`, with the members below.
// Kernels do not call those members, but the free functions of this folder.
//
//   A::rank              the number of axes of the launch, 1 to 4
//   A::Index             the signed integer type of its positions
//   A::shape             how threads share elements
//   A::checked           whether views check their bounds, and assertions hold despite NDEBUG
//   acc.block_index()    this block's position in the grid          each a Vec<A::rank, A::Index>
//   acc.thread_index()   this thread's position in its block
//   acc.blocks()         blocks in the grid
//   acc.threads()        threads in a block
//   acc.elements()       elements for each thread
//
//   acc.shared<T, Tag>()                       the block's one `T` for that tag
//   acc.dynamic_shared()                       the launch's `shared_bytes`, as a View<std::byte>
//   acc.constant<Name>()                       the device's `Name::Type`
//   acc.sync_block(where)
//   acc.sync_block_count(predicate, where)     also counts the threads whose predicate holds
//   acc.fence<Scope>()
//   acc.atomic_load<Scope>(address)            all atomics are relaxed, and return the old value
//   acc.compare_swap<Scope>(address, expected, desired)     compares bits
//   acc.atomic<Atomic, Scope>(address, value)  where A::has_atomic<Atomic, Scope, T>; others use compare_swap
//   acc.warp_size()
//   acc.sync_warp(mask, where), acc.ballot(predicate, mask, where)
//   acc.shuffle<Shuffle>(word, operand, width, mask, where)     for unsigned words of 32 and 64 bits
//   acc.fail(condition, where)                 ends the launch with an error
//
// A handle may also have the members below. Without them, Suri does the same job with the members above.
//
//   acc.grid_thread_index()                    this thread's position in the grid
//   acc.atomic_store<Scope>(address, value)
//   acc.ordering_fence<Scope>()                a fence that only has to acquire and release
//   acc.any_atomic<Atomic, Scope, MemoryOrder>(address, value, expected, where)     replaces all other atomics
//   acc.match_any(word, mask, where)           for unsigned words of 32 and 64 bits
//   acc.active_mask(where)                     without it, each lane counts as the only active one
//   A::min_warp_size, A::max_warp_size         without them, 32 and 64
#pragma once

#include <suri/core/vec.hpp>

namespace suri {

/// Says which kind of hardware a backend's work divisions and memory accesses are made for.
enum class Shape : std::uint8_t {
    cpu, ///< A few threads each work on contiguous elements, a vector register at a time.
    gpu, ///< Many threads run, and neighbouring threads work on neighbouring elements.
};

/// Names the threads for which an atomic operation is indivisible, or for which a fence orders memory.
enum class Scope : std::uint8_t { block, device, system };

/// Says how an atomic operation orders the thread's other memory accesses, as `std::memory_order` does.
enum class MemoryOrder : std::uint8_t { relaxed, acquire, release, acq_rel };

/// A mask has one bit for each lane of a warp.
using LaneMask = std::uint64_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

/// As a default argument, this records the caller's file and line.
struct Where {
    SURI_HOST_DEVICE constexpr Where(char const* in = __builtin_FILE(), int at = __builtin_LINE())
        : file(in), line(at) {}

    char const* file;
    int line;
};

namespace backend {

/// Only `any_atomic` is asked for the last three.
enum class Atomic : std::uint8_t {
    add,
    min,
    max,
    bit_and,
    bit_or,
    bit_xor,
    exchange,
    increment,
    decrement,
    load,
    store,
    compare_swap
};
enum class Shuffle : std::uint8_t { lane, up, down, butterfly };

} // namespace backend

template <class A>
concept Accelerator = std::signed_integral<typename A::Index> && requires(A const& acc, Where where) {
    { A::shape } -> std::convertible_to<Shape>;
    { A::checked } -> std::convertible_to<bool>;
    { acc.block_index() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.thread_index() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.blocks() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.threads() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.elements() } -> std::same_as<Vec<A::rank, typename A::Index>>;
    { acc.warp_size() } -> std::same_as<int>;
    acc.sync_block(where);
};

} // namespace suri
