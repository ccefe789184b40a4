// The CPU's fast way to add values to a superaccumulator.
#pragma once

#include <suri/grid/element.hpp>
#include <suri/sweep/superaccumulator.hpp>

namespace suri::detail {

/// Reduces runs of values into a superaccumulator, at about the speed of the CPU's memory.
class BinnedAccumulator {
public:
    explicit BinnedAccumulator(Reduction kind) : kind_(kind) {}

    /// Adds `count` values. With `prefetch`, it also prefetches the memory that follows them.
    void add(ElementType type, void const* values, Index count, bool prefetch = false);

    void merge_into(Superaccumulator& total) const;

    /// Returns a count that rises whenever the result meets a NaN or an infinity.
    Index non_finite_count() const;

private:
    template <class T>
    void add_block(T const* values, int count, bool prefetch);

    Reduction kind_;
    Superaccumulator total_{};
    /// 2^exponent_ bounds the last block's values, and so most likely bounds the next block's too.
    int exponent_ = 0;
};

} // namespace suri::detail
