// What a piece costs as a GPU's kernel, and the splits that are worth trying.
#pragma once

#include "split.hpp"

namespace suri::detail::jit {

/// The threads of a block.
Vec<3> block_of(int rank);

/// How a kernel reads a field.
struct FieldRead {
    enum class Path : std::uint8_t { registers, read_only, shared };

    int slot;
    Path path = Path::registers; ///< which is for a field that is read at the point alone
    Box<3> offsets{};
    int count = 0;
    int unaligned = 0;
    Index start = 0; ///< of its tile in shared memory, in bytes

    Vec<3> tile(int rank) const { return block_of(rank) + offsets.extents() - 1; }
};

struct KernelPlan {
    std::vector<FieldRead> fields{};
    Index shared_bytes = 0;
    Index registers = 0; ///< an estimate, which may be more than there are
    double seconds = 0;  ///< for each point
};

KernelPlan plan_kernel(Problem const& problem, Section const& section, GpuDescription const& gpu,
                       suri::jit::Reads reads);

/// The split that the model finds fastest among those whose kernels need at most `registers`.
Sections split_for_gpu(Problem const& problem, Options const& options, GpuDescription const& gpu, Index registers);

} // namespace suri::detail::jit
