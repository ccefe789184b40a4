// The code generator's first step, which rewrites a traced graph for one stage, and its entry for gradients.
#pragma once

#include <suri/ir/graph.hpp>
#include <suri/jit/stage.hpp>

namespace suri::detail::jit {

using suri::jit::Options;

/// Returns the graph with the stage's numbers and spacings put in, and without what then needs no computing.
Graph specialise(Graph const& traced, StageState const& stage, Arithmetic const& arithmetic, Options const& options);

/// Returns a graph that is the same up to rounding, but has fewer operations. Its sums take each term as soon as that
/// is computed.
Graph reassociate(Graph const& graph, Arithmetic const& arithmetic);

/// Returns a copy of the stage whose code is generated from `graph` instead of a functor's trace.
Shared<StageState> generate_stage(StageState const& compiled_in, Graph const& graph, CodegenOptions const& codegen);

} // namespace suri::detail::jit
