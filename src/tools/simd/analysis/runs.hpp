// Splits independent instances into runs, in which each address advances by a constant stride.
#pragma once

#include "evidence.hpp"
#include "graph.hpp"

#include <span>

namespace suri_simd {

using Strides = std::array<std::int64_t, 3>;

/// An instance, as it is sorted.
struct Stamped {
    std::array<Address, 3> addresses; ///< of its operands and its result
    std::uint32_t timestamp;
    std::uint32_t order;           ///< among its instruction's instances
    std::uint32_t ancestor = 0;    ///< one more than the order of the latest instance that it depends on
    std::uint32_t copies : 30 = 1; ///< how many instances with these addresses it stands for
    std::uint32_t is_accumulating : 1 = 0;
    std::uint32_t is_broadcast : 1 = 0; ///< whether two of those came one right after the other
};

inline Strides strides_between(Stamped const& from, Stamped const& to) {
    return {to.addresses[0] - from.addresses[0], to.addresses[1] - from.addresses[1],
            to.addresses[2] - from.addresses[2]};
}

/// Whether each address stays or moves by one element: forwards for a `sign` of 1, and backwards for -1.
inline bool is_unit(Strides const& strides, Stamped const& from, int sign = 1) {
    for (std::size_t which = 0; which < strides.size(); ++which)
        if (strides[which] != 0 && strides[which] != sign * from.addresses[which].bytes())
            return false;
    return true;
}

/// Takes all instances of an instruction in one part, in the order of execution, and leaves them overwritten.
void count_runs(Large<Stamped>& instances, Shares& shares);

} // namespace suri_simd
