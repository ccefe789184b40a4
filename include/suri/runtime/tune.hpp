#pragma once

#include <suri/runtime/launch.hpp>

namespace suri {
namespace detail {

struct LaunchTrial {
    void const* closure;
    /// Launches the kernel with the division, and waits for it.
    void (*run)(void const* closure, WorkDiv<4> const&);
};

WorkDiv<4> tune_division(std::string_view file, std::string_view label, Shape shape, AnyVec const& extents,
                         DeviceProperties const& device, KernelProperties const& kernel, LaunchTrial const& trial);

} // namespace detail

/// Returns the fastest division of `extents` for this launch, among the block sizes that the model finds promising. It
/// looks the answer up in `file`, or if that is empty, in the file that SURI_TUNING_FILE names. If the answer is not
/// there, a GPU runs the kernel several times, so give it data that may change.
template <Backend Acc, int N, std::copy_constructible Kernel, class... Args>
    requires(N <= 4)
WorkDiv<N> tune_work_div(Queue<Acc> const& queue, std::string_view file, Vec<N> const& extents, Kernel const& kernel,
                         Args const&... args) {
    auto const attempt = [&](WorkDiv<4> const& division) {
        launch(queue, detail::with_rank<N>(division), kernel, args...);
        wait(queue);
    };
    auto const run = [](void const* closure, WorkDiv<4> const& division) {
        (*static_cast<decltype(attempt)*>(closure))(division);
    };
    return detail::with_rank<N>(detail::tune_division(
        file, detail::label_of<Kernel>(), Acc::shape, detail::AnyVec(extents), properties(queue.device()),
        kernel_properties<N>(queue.device(), kernel, args...), {&attempt, run}));
}

} // namespace suri
