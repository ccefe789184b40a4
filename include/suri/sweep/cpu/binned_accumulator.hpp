#pragma once

#include <suri/grid/element.hpp>
#include <suri/sweep/superaccumulator.hpp>

namespace suri::detail {

/// Reduces runs of values into a tally, on a CPU, at about the speed of its memory.
class BinnedAccumulator {
public:
    explicit BinnedAccumulator(Reduction kind) : kind_(kind) {}

    /// With `prefetch`, it asks for the memory that follows the values too.
    void add(ElementType type, void const* values, Index count, bool prefetch = false);

    void merge_into(Superaccumulator& total) const;

    /// It rises whenever the result meets a NaN or an infinity.
    Index non_finite_count() const;

private:
    template <class T>
    void add_block(T const* values, int count, bool prefetch);

    Reduction kind_;
    Superaccumulator total_{};
    int exponent_ = 0; ///< of a power of two above the last block's values, and so most likely the next one's
};

} // namespace suri::detail
