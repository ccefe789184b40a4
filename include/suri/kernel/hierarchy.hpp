// A grid consists of blocks, a block of threads, and a thread works on elements.
#pragma once

#include <suri/kernel/accelerator.hpp>

namespace suri {
namespace detail {

// Depth in the hierarchy: the grid is 0, and elements are 3.
template <int Depth>
struct Origin {
    static constexpr int origin = Depth;
};

template <int Depth>
struct Unit {
    static constexpr int unit = Depth;
};

} // namespace detail

/// Where counting starts.
struct Grid : detail::Origin<0> {};
struct Block : detail::Origin<1> {};
struct Thread : detail::Origin<2> {};

/// What is counted.
struct Blocks : detail::Unit<1> {};
struct Threads : detail::Unit<2> {};
struct Elements : detail::Unit<3> {};

/// An origin, and a unit that it consists of.
template <class Origin, class Unit>
concept MadeOf = Origin::origin < Unit::unit;

/// How many `Unit`s an `Origin` has along each axis.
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

/// The position of the calling block or thread, or of the thread's first element, within its `Origin`.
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
        return acc.block_index() * acc.threads() + acc.thread_index();
    } else {
        return index<Origin, Threads>(acc) * acc.elements();
    }
}

/// The threads in a block, over all axes.
template <Accelerator A>
SURI_FN int block_size(A const& acc) {
    return product(Vec<A::rank, int>(acc.threads()));
}

/// The calling thread's place among them, x fastest.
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
