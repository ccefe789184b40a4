// Collects what the code generator needs of a stencil and its backend, such as the functions that load and launch
// generated kernels.
#pragma once

#include <suri/analysis/traced_code.hpp>
#include <suri/ir/trace.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/simd/pack.hpp>

namespace suri::detail {

/// A host build has this in place of a GPU's built-in variables. The generated text declares the same struct.
struct HostThread {
    unsigned block[3];
    unsigned thread[3];
    void* shared;
    void (*sync)(void const* acc);
    void const* acc;
};

struct CallHostBuild {
    using Kernel = void (*)(void const* arguments, HostThread const& self);

    template <Accelerator A>
    void operator()(A const& acc) const {
        Vec<3, unsigned> const block(index<Grid, Blocks>(acc));
        Vec<3, unsigned> const thread(index<Block, Threads>(acc));
        kernel(arguments, {{block[0], block[1], block[2]},
                           {thread[0], thread[1], thread[2]},
                           acc.dynamic_shared().data(),
                           [](void const* self) { sync_block(*static_cast<A const*>(self)); },
                           &acc});
    }

    Kernel kernel;
    void const* arguments;
};

template <class Acc>
concept LoadsKernels = requires(typename Acc::Queue queue) { queue.architecture(); };

template <Backend Acc>
Launcher launcher_of() {
    if constexpr (Acc::shape == Shape::cpu)
        return {};
    else if constexpr (LoadsKernels<Acc>)
        return {[](GridState const& grid) { return queue_of<Acc>(grid).model().architecture(); },
                [](GridState const& grid, std::string const& image, std::string const& name, Index shared_bytes) {
                    return queue_of<Acc>(grid).model().load_kernel(image, name, shared_bytes);
                },
                [](GridState const& grid, std::string_view label, void const* kernel, WorkDiv<3> const& work,
                   void* arguments) { queue_of<Acc>(grid).model().launch_loaded(label, kernel, work, arguments); }};
    else
        return {.launch = [](GridState const& grid, std::string_view, void const* kernel, WorkDiv<3> const& work,
                             void* arguments) {
            suri::launch(queue_of<Acc>(grid), work,
                         CallHostBuild{reinterpret_cast<CallHostBuild::Kernel>(const_cast<void*>(kernel)), arguments});
            grid.queue->wait(); // The kernel points into this thread's memory.
        }};
}

template <class Acc, class S>
Arithmetic arithmetic_of() {
    using T = typename S::Precision;
    return {sizeof(T) == 4, sizeof(typename S::Invariant) == 4, LoadsKernels<Acc> || has_fma,
            Acc::shape == Shape::cpu ? native_width<T> : 1};
}

template <class Acc, class S>
TracedCode traced_code_of() {
    return {&ir::call_with_symbols<S>, arithmetic_of<Acc, S>(), launcher_of<Acc>()};
}

/// The backend runs generated kernels whose threads meet at barriers. It is a real GPU, or a simulated one.
template <class Acc>
concept RunsFusedKernels = Acc::shape == Shape::gpu && (LoadsKernels<Acc> || requires { Acc::reaches(nullptr); }) &&
                           !requires { Acc::template Accelerator<3, Index>::lacks_barriers; };

} // namespace suri::detail
