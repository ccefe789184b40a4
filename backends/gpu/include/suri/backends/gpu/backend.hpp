#pragma once

#include <suri/backends/gpu/queue.hpp>

namespace suri::detail::gpu {

template <class Api>
struct Backend {
    static constexpr std::string_view name = Api::name;
    static constexpr Shape shape = Shape::gpu;
    using Memory = Api;
    using Queue = gpu::Queue<Api>;
    template <int N, class I>
    using Accelerator = gpu::Accelerator<Api, N, I>;

    static int device_count() { return static_cast<int>(devices<Api>().size()); }
    static DeviceProperties properties(int device) { return description<Api>(device).properties; }

    static void* allocate(int device, Index bytes) {
        DeviceScope<Api> const scope(device);
        scope.require();
        void* data = nullptr;
        auto const status = Api::allocate(&data, bytes);
        if (Api::means_no_memory(status)) {
            Api::clear_error();
            return nullptr;
        }
        check<Api>(status, {"allocating ", bytes, " bytes"});
        return data;
    }

    static void deallocate(int device, void* data, Index /*bytes*/) noexcept {
        if (DeviceScope<Api> const scope(device); scope.entered()) {
            // Any queue may still use the memory. A failed kernel stays on record for that queue's `wait`.
            static_cast<void>(Api::wait_for_device());
            static_cast<void>(Api::deallocate(data));
        }
    }
};

} // namespace suri::detail::gpu
