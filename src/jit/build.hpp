// The end of the code generator's pipeline: a stage's machine code for one layout of its fields.
#pragma once

#include "compilers.hpp"
#include "source.hpp"

#include <memory>

namespace suri::detail::jit {

struct GpuBuild {
    Source source;
    GpuImage image;
};

/// Splits, writes and compiles a stage. If the compiler finds that the model's split spills, it tries smaller sections.
GpuBuild build_for_gpu(GraphAnalysis const& analysis, Pitches const& pitches, Options const& options,
                       GpuDescription const& gpu);

/// Returns the description of the grid's device, unless the options give another.
GpuDescription gpu_of(GridState const& grid, Options const& options);

/// Returns the text of the model's first choice for the stage's backend.
Source write_source(GraphAnalysis const& analysis, Pitches const& pitches, CodegenOptions const& codegen);

/// Returns the specialised graph of a stage that is generated, or that a GPU can fuse.
Graph graph_of(StageState const& stage, Arithmetic const& arithmetic);

/// Throws unless a user's description of a GPU makes sense.
void check_description(GpuDescription const& gpu);

class Build {
public:
    /// Throws if there is no compiler, or no memory for what the sections store.
    Build(GraphAnalysis const& analysis, Pitches const& pitches, CodegenOptions const& codegen);

    /// Computes the box on the calling thread of a CPU, and queues it on a GPU.
    void run(StageState const& stage, Box<3> const& box, Vec<3> const& shift) const;

    /// Returns the source, whose text has been dropped to save memory.
    Source const& source() const { return source_; }

private:
    void launch(StageState const& stage, CallHeader& header) const;

    Launcher launcher_;
    Source source_;
    std::unique_ptr<HostLibrary> library_;
    void (*sweep_)(void const*) = nullptr;
    std::vector<void const*> kernels_;
    Index blocks_at_once_ = 0;
    Shared<Allocation> scratch_;
};

} // namespace suri::detail::jit
