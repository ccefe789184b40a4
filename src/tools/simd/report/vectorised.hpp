// Decides what runs in SIMD already. A compiler's remark alone does not settle that.
#pragma once

#include "diagnosis.hpp"

namespace suri_simd {

/// Sets the state of the finding, and of each of its operations.
void settle_vectorised(Finding& finding, Diagnosis const& diagnosis, std::vector<Loop> const& loops);

} // namespace suri_simd
