// From text to machine code, through the cache. All of this throws if the compiler is missing or fails.
#pragma once

#include "cache.hpp"

#include <suri/core/error.hpp>

#include <vector>

namespace suri::detail::jit {

/// The host compiler's build of a text, loaded into this process.
class HostLibrary {
public:
    explicit HostLibrary(std::string const& text);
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

/// By NVRTC for "sm_90" and the like, and by hipRTC for "gfx90a".
GpuImage compile_for_gpu(std::string const& text, std::string const& architecture,
                         std::vector<std::string> const& kernel_names);

/// The compiler's file and version.
std::string gpu_compiler_identity(std::string const& architecture);

/// The file's real path, size and time.
std::string identity_of_file(std::string const& path);

} // namespace suri::detail::jit
