// The code generator's last step on a GPU-shaped backend: the functions that load and launch its kernels.
#pragma once

#include <suri/grid/grid_state.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>

namespace suri::detail::jit {

struct Launcher {
    /// The first two are null if the backend's kernels are host code. It then runs a host build of the same text.
    std::string (*architecture)(GridState const&) = nullptr;
    void const* (*load)(GridState const&, std::string const& image, std::string const& name) = nullptr;
    void (*launch)(GridState const&, std::string_view label, void const* kernel, WorkDiv<3> const&,
                   void* arguments) = nullptr;
};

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
                [](GridState const& grid, std::string const& image, std::string const& name) {
                    return queue_of<Acc>(grid).model().load_kernel(image, name);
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

} // namespace suri::detail::jit
