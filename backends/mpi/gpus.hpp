// Decides whether MPI is given a GPU's memory, and makes sure that MPI ends before the GPU's runtime does.
#pragma once

#include <string_view>

namespace suri::detail::mpi {

/// Asks MPI whether it takes addresses in this kind of device memory.
bool is_gpu_aware(std::string_view memory);

/// Says whether messages go straight from the GPU's memory. If the job's launch rules that out, rank 0 says so once.
bool sends_directly(bool is_aware, int rank, int ranks_on_node);

/// If Suri has started MPI, it is finalised at exit before any runtime that is running now. A GPU-aware MPI still calls
/// the GPU's runtime as it ends.
void finalise_before_gpu();

} // namespace suri::detail::mpi
