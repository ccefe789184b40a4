// A model of a loop's time, in additions. It knows the cost of operations, and nothing of memory.
#pragma once

#include "finding.hpp"

namespace suri_simd {

struct Times {
    double now = 0;
    double with_simd = 0;
};

/// The finding must have its advice.
Times estimate_times(Finding const& finding);

} // namespace suri_simd
