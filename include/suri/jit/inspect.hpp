// Lets users see the source text of a generated stage or of fused steps, and what a GPU's compiler makes of it.
#pragma once

#include <suri/jit/options.hpp>
#include <suri/run/step.hpp>

namespace suri {
namespace jit {

struct KernelReport {
    Index operations = 0;
    Index shared_bytes = 0;
    Index estimated_registers = 0;
    Index registers = 0;   ///< The compiler reports this count.
    Index spill_bytes = 0; ///< A thread stores so many bytes in memory for lack of registers.
};

struct Report {
    std::string source;
    std::vector<KernelReport> kernels;
    Index stored_values = 0;      ///< A point hands so many values from one kernel to later ones.
    Index spill_bytes = 0;        ///< This is the sum over all kernels.
    double predicted_seconds = 0; ///< This is the model's time for one point.
};

/// Describes the kernel that takes several steps in one pass on a GPU.
struct FusedReport {
    std::string source;
    stencil::Tiles tiles;
    Index threads = 0; ///< A block has this many threads, and this much shared memory.
    Index shared_bytes = 0;
    Index registers = 0;
    Index spill_bytes = 0;
    /// This counts the machine instructions for each point and step, with those for rims and walls.
    double instructions = 0;
    double predicted_speedup = 0; ///< The model expects the kernel to be so many times as fast as single steps.
};

} // namespace jit

namespace detail::jit {

std::string source_of(StageState const& stage);
suri::jit::Report compile_for(StageState const& stage, GpuDescription const& gpu);
suri::jit::FusedReport compile_for(Plan const& plan, GpuDescription const& gpu, stencil::Tiles const& given);

} // namespace detail::jit

namespace jit {

/// Returns the text that the model would choose for the stage's own backend. Throws unless the stage is generated.
template <Backend Acc, class Signature>
std::string source(stencil::Stage<Acc, Signature> const& stage) {
    return detail::jit::source_of(*detail::state_of(stage));
}

/// Compiles a generated stage of any backend for a GPU, which need not be present. Throws if that GPU's compiler is
/// missing.
template <Backend Acc, class Signature>
Report compile_for(stencil::Stage<Acc, Signature> const& stage, Gpu const& target) {
    return detail::jit::compile_for(*detail::state_of(stage), target);
}

/// Compiles the kernel that fuses a step of a real or a simulated GPU, for a GPU that need not be present.
/// Without `tiles`, it takes the model's choice. Throws if the step cannot be fused, or if that GPU's compiler is
/// missing.
template <Backend Acc, class... Signatures>
FusedReport compile_for(stencil::Step<Acc, Signatures...> const& step, Gpu const& target,
                        stencil::Tiles const& tiles = {}) {
    static_assert(Acc::shape == Shape::gpu,
                  "compile_for needs a step of a GPU's grid; without a GPU, make the grid on the simulated one");
    return detail::jit::compile_for(complete(*detail::state_of(step)), target, tiles);
}

} // namespace jit
} // namespace suri
