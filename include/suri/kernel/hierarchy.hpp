// A grid consists of blocks, a block of threads, and a thread works on elements.
#pragma once

#include <suri/kernel/accelerator.hpp>

namespace suri {
namespace detail {

// The depth in the hierarchy is 0 for the grid, 1 for blocks, 2 for threads and 3 for elements.
template <int Depth>
struct Origin {
    static constexpr int origin = Depth;
};

template <int Depth>
struct Unit {
    static constexpr int unit = Depth;
};

} // namespace detail

/// An origin says where counting starts.
struct Grid : detail::Origin<0> {};
struct Block : detail::Origin<1> {};
struct Thread : detail::Origin<2> {};

/// A unit says what is counted.
struct Blocks : detail::Unit<1> {};
struct Threads : detail::Unit<2> {};
struct Elements : detail::Unit<3> {};

/// This holds if the origin consists of such units, as a block consists of threads.
template <class Origin, class Unit>
concept MadeOf = Origin::origin < Unit::unit;

/// Returns how many `Unit`s an `Origin` has along each axis.
template <class Origin, class Unit, Accelerator A>
    requires MadeOf<Origin, Unit>
SURI_FN Vec<A::rank, typename A::Index> extent(A const& acc) {
    if constexpr (Unit::unit == Origin::origin + 1) {
        if constexpr (Unit::unit == Blocks::unit)
            return acc.blocks();
        else if constexpr (Unit::unit == Threads::unit)
            return acc.threads();
        else
            return acc.elements();
    } else if constexpr (Unit::unit == Threads::unit) {
        return acc.blocks() * acc.threads();
    } else {
        return extent<Origin, Threads>(acc) * acc.elements();
    }
}

/// Returns the position of the calling block or thread, or of the thread's first element, within its `Origin`.
template <class Origin, class Unit, Accelerator A>
    requires MadeOf<Origin, Unit>
SURI_FN Vec<A::rank, typename A::Index> index(A const& acc) {
    if constexpr (Unit::unit == Origin::origin + 1) {
        if constexpr (Unit::unit == Blocks::unit)
            return acc.block_index();
        else if constexpr (Unit::unit == Threads::unit)
            return acc.thread_index();
        else
            return {};
    } else if constexpr (Unit::unit == Threads::unit) {
        if constexpr (requires { acc.grid_thread_index(); })
            return acc.grid_thread_index();
        else
            return acc.block_index() * acc.threads() + acc.thread_index();
    } else {
        return index<Origin, Threads>(acc) * acc.elements();
    }
}

/// Returns the number of threads in a block, over all axes.
template <Accelerator A>
SURI_FN int block_size(A const& acc) {
    return product(Vec<A::rank, int>(acc.threads()));
}

/// Returns the calling thread's number within its block, counting with x fastest.
template <Accelerator A>
SURI_FN int thread_number(A const& acc) {
    Vec<A::rank, int> const at(acc.thread_index());
    Vec<A::rank, int> const threads(acc.threads());
    int number = 0;
    for (int axis = A::rank - 1; axis >= 0; --axis)
        number = number * threads[axis] + at[axis];
    return number;
}

} // namespace suri
