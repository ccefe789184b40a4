// Finds along which of the loops around an instruction its instances are independent, and at what strides.
#pragma once

#include "runs.hpp"

namespace suri_simd {

/// Takes an instruction's instances in the order of execution, and their innermost iterations, which it overwrites.
void compare_iterations(Graph const& graph, std::span<Stamped const> instances, std::span<Iteration> iterations,
                        Evidence& evidence);

} // namespace suri_simd
