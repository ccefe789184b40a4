// The cost model of a GPU. It predicts what a section costs as a kernel, and so guides the search for a split.
#pragma once

#include "split.hpp"

namespace suri::detail::jit {

/// Returns the threads of a block along each axis.
Vec<3> block_of(int dimensions);

/// Says how a kernel reads a field.
struct FieldRead {
    enum class Path : std::uint8_t { registers, read_only, shared };

    int slot;
    Path path = Path::registers; ///< Registers serve a field that is read only at the point itself.
    Box<3> offsets{};
    int count = 0;
    int unaligned = 0;
    Index start = 0; ///< The field's tile begins at this byte of shared memory.

    Vec<3> tile(int dimensions) const { return block_of(dimensions) + offsets.extents() - 1; }
};

struct KernelPlan {
    std::vector<FieldRead> fields{};
    Index shared_bytes = 0;
    Index registers = 0; ///< This is an estimate, and may be more than the GPU has.
    double seconds = 0;  ///< This is the time for one point.
};

KernelPlan plan_kernel(GraphAnalysis const& analysis, Section const& section, GpuDescription const& gpu,
                       suri::jit::Reads reads);

/// Returns the split that the model finds fastest among those whose kernels need at most `registers`.
Sections split_for_gpu(GraphAnalysis const& analysis, Options const& options, GpuDescription const& gpu,
                       Index registers);

} // namespace suri::detail::jit
