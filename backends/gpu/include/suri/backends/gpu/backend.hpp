// A GPU backend consists of two tables. The first is its vendor's runtime calls, which runtime.hpp lists.
// The second is a type `Api` with these members:
//
//   Api::name, Api::Stream, Api::driver()
//   Api::compiles_kernels                  whether the vendor's compiler is compiling this file; if so,
//   Api::entry<Kernel, Arguments...>()     the device function that calls `kernel(arguments...)`
//   Api::Intrinsics                        the base of its accelerator: all members but those of the hierarchy, and
//                                          block_id(), thread_id(), grid_size() and block_size() as Vec<3, unsigned>
#pragma once

#include <suri/backends/gpu/queue.hpp>
#include <suri/kernel/constant.hpp>
#include <suri/runtime/kernel_traits.hpp>

namespace suri::detail::gpu {

template <class Api>
struct Backend {
    static constexpr std::string_view name = Api::name;
    static constexpr Shape shape = Shape::gpu;
    static constexpr QueueKind default_queue = QueueKind::asynchronous;
    using Memory = Api;
    using Queue = gpu::Queue<Api>;
    template <int N, class Idx>
    using Accelerator = gpu::Accelerator<Api, N, Idx>;

    static int device_count() { return gpu::device_count(Api::driver()); }
    static DeviceProperties properties(int device) { return gpu::properties(Api::driver(), device); }
    static bool enable_peer_access(int device, int peer) {
        return gpu::enable_peer_access(Api::driver(), device, peer);
    }

    template <int N, class Idx, class Kernel, class... Args>
    static KernelProperties kernel_properties([[maybe_unused]] int device) {
        static_assert(Api::compiles_kernels, "a GPU launch needs the GPU's compiler, but this file is compiled for the "
                                             "host alone; call suri_use_backend on its CMake target");
        if constexpr (Api::compiles_kernels)
            return gpu::kernel_properties(
                Api::driver(), device, Api::template entry<Kernel, Accelerator<N, Idx>, Args...>(), label_of<Kernel>());
        else
            return {};
    }

    static void* allocate(backend::MemoryRequest const& request) { return gpu::allocate(Api::driver(), request); }

    static void deallocate(void* data, backend::MemoryRequest const& request) noexcept {
        gpu::deallocate(Api::driver(), data, request);
    }

    static Index free_memory(int device) { return gpu::free_memory(Api::driver(), device); }
    static void wait_for_device(int device) { gpu::wait_for_device(Api::driver(), device); }

    static void* register_host(void* data, backend::MemoryRequest const& request) {
        return gpu::register_host(Api::driver(), data, request);
    }

    static void unregister_host(void* data, backend::MemoryRequest const& request) noexcept {
        gpu::unregister_host(Api::driver(), data, request);
    }

    template <class Name>
    static void for_each_constant(int device, auto const& visit) {
        for (auto const* copy = constant_copies<Name>; copy != nullptr; copy = copy->next)
            if (copy->backend == name)
                visit(symbol_address(Api::driver(), device, copy->symbol));
    }
};

} // namespace suri::detail::gpu
