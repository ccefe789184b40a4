// Groups the instructions by the loops and functions that the user wrote, and ranks those.
#pragma once

#include "../trace/sampler.hpp"
#include "finding.hpp"

namespace suri_simd {

Report make_report(Program const& program, Observations const& observations);

} // namespace suri_simd
