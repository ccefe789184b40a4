// Rewrites of a traced graph.
#pragma once

#include <suri/ir/graph.hpp>

#include <suri/jit/stage.hpp>

namespace suri::detail::jit {

using suri::jit::Options;

/// With the stage's numbers and spacings, and without what then needs no computing.
Graph specialise(Graph const& traced, StageState const& stage, Arithmetic const& arithmetic, Options const& options);

/// The same up to rounding, with fewer operations, and with sums that take each term as soon as it is there.
Graph reassociate(Graph const& graph, Arithmetic const& arithmetic);

/// As `generate_stage`, from a graph that no functor traces.
Shared<StageState> generate_stage(StageState const& compiled_in, Graph const& graph, CodegenOptions const& codegen);

} // namespace suri::detail::jit
