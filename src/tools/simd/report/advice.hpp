// Says in words what to do about a loop.
#pragma once

#include "finding.hpp"

namespace suri_simd {

std::vector<Advice> advise(Finding const& finding, std::vector<Loop> const& loops);

} // namespace suri_simd
