// Turns generated text into machine code, through the cache. All of this throws if the compiler is missing or fails.
#pragma once

#include "cache.hpp"

#include <suri/core/error.hpp>

#include <vector>

namespace suri::detail::jit {

/// Holds the host compiler's build of a text, loaded into this process.
class HostLibrary {
public:
    /// Code that simulates a GPU is compiled quickly, since its speed matters little.
    enum class Use : bool { production, simulation };

    HostLibrary(std::string const& text, Use use);
    HostLibrary(HostLibrary const&) = delete;
    HostLibrary& operator=(HostLibrary const&) = delete;
    ~HostLibrary();

    void* function(std::string const& name) const;

private:
    std::string path() const;

    Descriptor file_;
    void* handle_ = nullptr;
};

struct GpuImage {
    struct Kernel {
        Index registers = 0;
        Index spill_bytes = 0;
    };

    std::string bytes;
    std::vector<Kernel> kernels;
};

/// Uses NVRTC for an architecture such as "sm_90", and hipRTC for one such as "gfx90a".
GpuImage compile_for_gpu(std::string const& text, std::string const& architecture,
                         std::vector<std::string> const& kernel_names);

/// Counts the machine instructions from each barrier of a kernel to the next one, or to the end of the code.
std::vector<Index> instructions_after_barriers(GpuImage const& image, std::string const& kernel_name);

/// Returns a text that changes when the compiler does, for the cache's key.
std::string gpu_compiler_identity(std::string const& architecture);

/// Returns the file's real path, size and time of modification.
std::string identity_of_file(std::string const& path);

} // namespace suri::detail::jit
