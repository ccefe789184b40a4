// Turns the counts of a loop's operations into answers: what holds the loop back, and along which loop it is free.
#pragma once

#include "finding.hpp"

namespace suri_simd {

using Operations = std::vector<Operation const*>;

/// A loop with fewer iterations than this cannot fill a register.
inline constexpr double short_trips = 8;

enum class Layout : std::uint8_t { contiguous, structs, strided, irregular };

/// How some operations lie along one of the loops around them.
struct Axis {
    Id loop = none;
    double trips = 0;
    bool is_independent = true;
    bool reuses_scratch = false; ///< whether its iterations write to the same addresses
    Layout layout = Layout::contiguous;
    double stride = 0; ///< the largest, in elements
};

/// Sorts the operations by how they depend on earlier iterations of their innermost loop.
struct Diagnosis {
    Operations all; ///< apart from those that hardly ever run
    Operations chained;
    Operations distant;
    Operations accumulating;
    Operations free;
    Operations feeding; ///< those of `free` whose results later iterations use
    double distance = 0;
    Axis inner;
    std::optional<Axis> outer; ///< the best of the outer loops along which they are all independent
    bool is_wavefront = false; ///< whether the chained ones form long runs, though along no loop
};

Diagnosis diagnose(Finding const& finding);

} // namespace suri_simd
