// Says in words what to do about a loop.
#pragma once

#include "diagnosis.hpp"

namespace suri_simd {

std::vector<Advice> advise(Finding const& finding, Diagnosis const& diagnosis, std::vector<Loop> const& loops);

} // namespace suri_simd
