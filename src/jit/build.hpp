// A stage's code for one layout of its fields.
#pragma once

#include "compilers.hpp"
#include "source.hpp"

#include <memory>

namespace suri::detail::jit {

struct GpuBuild {
    Source source;
    GpuImage image;
};

/// If the compiler finds that the model's split spills, it tries smaller pieces.
GpuBuild build_for_gpu(Problem const& problem, Pitches const& pitches, Options const& options,
                       GpuDescription const& gpu);

/// The description of the grid's device, unless the options have another.
GpuDescription gpu_of(GridState const& grid, Options const& options);

/// The model's first choice for the recipe's backend.
Source write_source(Problem const& problem, Pitches const& pitches, CodegenOptions const& codegen);

class Build {
public:
    /// Throws if there is no compiler, or no room for what the pieces store.
    Build(Problem const& problem, Pitches const& pitches, CodegenOptions const& codegen);

    /// Computes the box on the calling thread of a CPU, and queues it on a GPU.
    void run(StageState const& stage, Box<3> const& box, Vec<3> const& shift) const;

    /// Without its text.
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
