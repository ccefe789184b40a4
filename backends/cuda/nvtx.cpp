#include "nvtx.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <suri/core/process_wide.hpp>

#include <suri/runtime/profiler.hpp>

#include <cstdio>
#include <cstdlib>

#include <nvtx3/nvToolsExt.h>

namespace suri::detail::cuda {

struct SURI_PROCESS_WIDE Nvtx final : Profiler {
    Nvtx() { add_profiler(*this); }

    void begin(Activity const& activity) noexcept override {
        constexpr char const* verbs[] = {"", "copy", "wait", "allocate", "release", ""};
        char const* const verb = verbs[static_cast<int>(activity.kind)];
        char text[256];
        std::snprintf(text, sizeof text, "%s%s%.*s", verb, *verb == '\0' || activity.label.empty() ? "" : " ",
                      static_cast<int>(activity.label.size()), activity.label.empty() ? "" : activity.label.data());
        nvtxRangePushA(text);
    }

    void end(Activity const& /*activity*/) noexcept override { nvtxRangePop(); }
};

bool forward_activities_to_nvtx() noexcept {
    bool const attached = std::getenv("NVTX_INJECTION64_PATH") != nullptr; // Nsight's tools set this variable.
    if (attached)
        process_wide<Nvtx>();
    return attached;
}

} // namespace suri::detail::cuda
#else
bool suri::detail::cuda::forward_activities_to_nvtx() noexcept {
    return false;
}
#endif
