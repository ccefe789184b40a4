// Cuts a sample into the parts that are analysed separately: each outermost loop, and each step of a time loop.
//
// SIMD across time steps is of no use. Left in, the repetitions of a benchmark would make even a recurrence look
// parallel.
#pragma once

#include "graph.hpp"

namespace suri_simd {

struct Part {
    Node begin;
    Node end;
};

std::vector<Part> parts_of(Graph const& graph);

} // namespace suri_simd
