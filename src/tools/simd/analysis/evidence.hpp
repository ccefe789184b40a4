// What the samples show of one instruction. All numbers are counts, which add up over samples.
#pragma once

#include "../program.hpp"

#include <array>

namespace suri_simd {

inline double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

struct Runs {
    double instances = 0;
    double count = 0;

    void add(Runs const& other, double weight) {
        instances += weight * other.instances;
        count += weight * other.count;
    }

    double mean_length() const { return ratio(instances, count); }
};

/// Each instance is in at most one of these classes.
struct Shares {
    double instances = 0;
    Runs unit_stride;
    Runs other_stride;
    double reduction = 0;

    void add(Shares const& other, double weight) {
        instances += weight * other.instances;
        unit_stride.add(other.unit_stride, weight);
        other_stride.add(other.other_stride, weight);
        reduction += weight * other.reduction;
    }
};

/// Compares pairs of instances that are one iteration apart, in one of the loops around them.
struct Direction {
    Id loop = none;
    double executions = 0;
    double iterations = 0;
    double pairs = 0;
    double independent = 0;
    double overwriting = 0; ///< with both results at one address
    double contiguous = 0;  ///< The counts below are of the other pairs.
    double regular = 0;     ///< at the same strides as the pair before
    double in_structs = 0;  ///< with a member of a struct that is not contiguous
    double stride = 0;      ///< the sum of each pair's largest, in elements

    void add(Direction const& other, double weight) {
        if (weight * other.iterations > iterations)
            loop = other.loop;
        for (auto const count : {&Direction::executions, &Direction::iterations, &Direction::pairs,
                                 &Direction::independent, &Direction::overwriting, &Direction::contiguous,
                                 &Direction::regular, &Direction::in_structs, &Direction::stride})
            this->*count += weight * other.*count;
    }
};

struct Evidence {
    Shares shares;
    double accumulating = 0; ///< in a reduction along the innermost loop
    double chained = 0;      ///< depending, in another way, on the instance just before in the innermost loop
    double distant = 0;      ///< depending on an instance that is further back in that loop
    double distance = 0;     ///< the sum of how far back those are
    double feeds_later = 0;  ///< used by a later iteration of the innermost loop
    std::array<Direction, 6> directions; ///< from the innermost loop outwards

    void add(Evidence const& other, double weight) {
        shares.add(other.shares, weight);
        for (auto const count : {&Evidence::accumulating, &Evidence::chained, &Evidence::distant, &Evidence::distance,
                                 &Evidence::feeds_later})
            this->*count += weight * other.*count;
        for (std::size_t level = 0; level < directions.size(); ++level)
            directions[level].add(other.directions[level], weight);
    }
};

} // namespace suri_simd
