// Gives a loop a copy that only counts. The loop itself gets probes later, and runs while the thread is traced.
#pragma once

#include "describe.hpp"
#include "hooks.hpp"

namespace suri_simd {

void make_twin(Twin const& twin, Hooks& hooks);

} // namespace suri_simd
