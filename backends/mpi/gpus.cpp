#include "gpus.hpp"

#include <suri/core/error.hpp>

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <atomic>
#include <cstdlib>

namespace suri::detail::mpi {
namespace {

#ifdef MPIX_GPU_SUPPORT_CUDA
/// Asks MPICH, or one of its descendants, whether it takes the memory of this kind of GPU.
bool mpich_reaches(int kind) {
    int supported = 0;
    return MPIX_GPU_query_support(kind, &supported) == MPI_SUCCESS && supported != 0;
}
#endif

std::string_view environment(char const* name) {
    char const* const text = std::getenv(name);
    return text != nullptr ? text : "";
}

/// Returns the variable which shows that Slurm hides the other ranks' GPUs from this rank, or null. Ranks on one node
/// cannot then open each other's GPU memory.
char const* slurm_binding() {
    auto const has = [](char const* name, char const* part) {
        return environment(name).find(part) != std::string_view::npos;
    };
    if (has("SLURM_GRES_FLAGS", "allow-task-sharing") || has("SLURM_GPU_BIND", "none") ||
        has("SLURM_TRES_BIND", "gpu:none") || has("SLURM_TRES_BIND", "gpu:verbose,none"))
        return nullptr;
    for (char const* const name : {"SLURM_GPUS_PER_TASK", "SLURM_GPU_BIND", "SLURM_NTASKS_PER_GPU"})
        if (!environment(name).empty())
            return name;
    for (char const* const name : {"SLURM_TRES_BIND", "SLURM_TRES_PER_TASK"})
        if (has(name, "gpu"))
            return name;
    return nullptr;
}

} // namespace

bool is_gpu_aware([[maybe_unused]] std::string_view memory) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    if (memory == "cuda")
        return MPIX_Query_cuda_support() == 1;
#endif
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
    if (memory == "hip")
        return MPIX_Query_rocm_support() == 1;
#endif
#ifdef MPIX_GPU_SUPPORT_CUDA
    if (memory == "cuda")
        return mpich_reaches(MPIX_GPU_SUPPORT_CUDA);
#endif
#ifdef MPIX_GPU_SUPPORT_HIP // Intel MPI and MPICH 3.4 lack this macro.
    if (memory == "hip")
        return mpich_reaches(MPIX_GPU_SUPPORT_HIP);
#endif
    return false;
}

bool sends_directly(bool is_aware, int rank, int ranks_on_node) {
    auto const staging = environment("SURI_MPI_STAGING");
    if (!is_aware || staging == "1")
        return false;
    char const* const binding = staging == "0" || ranks_on_node == 1 ? nullptr : slurm_binding();
    if (static std::atomic<bool> has_warned = false; binding != nullptr && rank == 0 && !has_warned.exchange(true))
        warn({"halos go through the host's memory, because Slurm hides the ranks' GPUs from each other (", binding,
              " is set); start the job with --gpus-per-node and --gpu-bind=none, or set SURI_MPI_STAGING=0 to send ",
              "directly all the same"});
    return binding == nullptr;
}

} // namespace suri::detail::mpi
