#pragma once

#include <suri/kernel/checked_view.hpp>
#include <suri/runtime/kernel_traits.hpp>
#include <suri/runtime/packed_argument.hpp>
#include <suri/runtime/profiler.hpp>
#include <suri/runtime/queue.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri {
namespace detail {

/// Describes one call of `launch`, so that the kernel's arguments can be checked against it.
class Launch {
public:
    /// Throws unless the device can run the kernel with the division's first `rank` axes.
    Launch(std::string_view label, QueueState const& on, int index_bits, DeviceProperties const& device,
           KernelProperties const& compiled, WorkDiv<4> const& given, int rank);

    /// Chooses a division that covers `extents`.
    Launch(std::string_view label, QueueState const& on, int index_bits, DeviceProperties const& device,
           KernelProperties const& compiled, Shape shape, AnyVec const& extents);

    /// Throws unless every position that a loop over the view can reach fits the kernel's index type. Only indices of
    /// fewer than 64 bits need this.
    void check_view(AnyVec const& extents, AnyVec const& pitches) const;

    [[noreturn]] void reject_host_memory(Pieces argument) const;

    std::string_view kernel;
    QueueState const& queue;
    WorkDiv<4> division;
    bool empty;

private:
    int index_bits_;
    Index longest_axis_ = 0; ///< This is the most elements that the grid has along any one axis.
    ActivityScope activity_scope_;
};

template <Backend Acc, class Idx>
struct LaunchSite {
    static constexpr bool checked = Acc::template Accelerator<1, Index>::checked;
    Launch const& launch;
};

/// Turns an argument of `launch` into what the kernel receives. Pointers, views and buffers specialise it.
template <class Arg>
struct KernelArgument {
    template <class Site>
    static Arg pass(Site, Arg const& arg) {
        return arg;
    }
};

template <class T>
    requires std::is_object_v<T>
struct KernelArgument<T*> {
    template <class Acc, class Idx>
    static T* pass([[maybe_unused]] LaunchSite<Acc, Idx> site, T* pointer) {
        if constexpr (LaunchSite<Acc, Idx>::checked)
            if (pointer != nullptr && !Acc::reaches(const_cast<std::remove_cv_t<T>*>(pointer)))
                site.launch.reject_host_memory(Pieces{"a pointer's target"});
        return pointer;
    }
};

template <class T, int N>
struct KernelArgument<View<T, N>> {
    template <class Acc, class Idx>
    static KernelView<LaunchSite<Acc, Idx>::checked, T, N, Idx> pass([[maybe_unused]] LaunchSite<Acc, Idx> site,
                                                                     View<T, N> const& view) {
        if constexpr (sizeof(Idx) < sizeof(Index))
            site.launch.check_view(view.extents(), view.pitches());
        if constexpr (LaunchSite<Acc, Idx>::checked)
            if (!holds_nothing(view.extents()) && !Acc::reaches(static_cast<void const*>(view.data())))
                site.launch.reject_host_memory(Pieces{"a view of extents ", view.extents()});
        return {view.data(), Vec<N, Idx>(view.extents()), Vec<N, Idx>(view.pitches())};
    }
};

template <class Acc, class Idx, class Arg>
using KernelParameter = std::remove_cvref_t<decltype(KernelArgument<Arg>::pass(std::declval<LaunchSite<Acc, Idx>>(),
                                                                               std::declval<Arg const&>()))>;

/// Says whether the backend can run the kernel with these parameters, and if not, says why.
template <class Acc, int N, class Idx, class Kernel, class... Parameters>
constexpr bool can_launch() {
    constexpr bool copyable = Bitwise<Kernel> && (Bitwise<Parameters> && ...);
    constexpr bool callable = std::is_invocable_v<Kernel const&, typename Acc::template Accelerator<N, Idx> const&,
                                                  Unpacked<Parameters> const&...>;
    constexpr bool nameable = !requires { requires Acc::template rejects<Kernel, Parameters...>; };
    static_assert(nameable,
                  "nvcc cannot pass a lambda to a kernel, or launch one; write a struct with a SURI_FN operator() "
                  "outside any function");
    static_assert(
        !nameable || copyable,
        "a kernel and its arguments must be trivially copyable; put a container's data into a suri::Buffer and "
        "pass that, include <suri/structs.hpp> for a struct of buffers, or specialise suri::enable_bitwise");
    static_assert(!nameable || callable,
                  "the kernel cannot be called with these arguments; it needs a const operator() that takes "
                  "the accelerator, then one parameter for each argument of launch");
    return nameable && copyable && callable;
}

} // namespace detail

/// Returns the registers, shared memory and largest block of `kernel`, for a launch on `N` axes with such arguments.
template <int N = 1, Backend Acc, std::copy_constructible Kernel, class... Args>
KernelProperties kernel_properties(Device<Acc> const& device, Kernel const& /*kernel*/, Args const&... /*args*/) {
    using Idx = typename detail::KernelIndex<Kernel>::type;
    KernelProperties found;
    if constexpr (detail::can_launch<Acc, N, Idx, Kernel, detail::KernelParameter<Acc, Idx, Args>...>())
        found =
            Acc::template kernel_properties<N, Idx, detail::Entry<Kernel, detail::KernelParameter<Acc, Idx, Args>...>,
                                            detail::KernelParameter<Acc, Idx, Args>...>(device.index());
    found.max_threads_per_block = detail::lesser(found.max_threads_per_block, detail::thread_bound<Kernel>());
    return found;
}

namespace detail {

/// `work` and `more` are the last two arguments of either constructor of `Launch`.
template <int N, class Acc, class First, class Second, class Kernel, class... Args>
void submit(Queue<Acc> const& queue, First const& work, Second const& more, Kernel const& kernel, Args const&... args) {
    using Idx = typename KernelIndex<Kernel>::type;
    Launch const call(label_of<Kernel>(), *state_of(queue), 8 * sizeof(Idx), properties(queue.device()),
                      kernel_properties<N>(queue.device(), kernel, args...), work, more);
    // After `can_launch` has said what is wrong, further errors would bury its message.
    if constexpr (can_launch<Acc, N, Idx, Kernel, KernelParameter<Acc, Idx, Args>...>()) {
        if (call.empty)
            return;
        Entry<Kernel, KernelParameter<Acc, Idx, Args>...> const entry(kernel);
        if constexpr (std::same_as<First, Shape> && requires { requires Acc::Queue::launches_on_extents; })
            queue.model().template launch_on_extents<N, Idx>(
                call.kernel, call.division, entry, KernelArgument<Args>::pass(LaunchSite<Acc, Idx>{call}, args)...);
        else
            queue.model().template launch<N, Idx>(call.kernel, call.division, entry,
                                                  KernelArgument<Args>::pass(LaunchSite<Acc, Idx>{call}, args)...);
    }
}

} // namespace detail

/// Queues `kernel(acc, args...)` for every thread of `division`. Buffers arrive as views, and all other arguments as
/// copies. A kernel with the member `using Index = std::int32_t` gets indices and views of that type, and the launch
/// throws if they do not fit.
template <Backend Acc, int N, std::copy_constructible Kernel, class... Args>
void launch(Queue<Acc> const& queue, WorkDiv<N> const& division, Kernel const& kernel, Args const&... args) {
    detail::submit<N>(queue, detail::with_rank<4>(division), N, kernel, args...);
}

/// Launches with a division that covers `extents`, and suits the backend and the kernel's registers and launch bounds.
/// The kernel visits the positions within those extents by calling `elements`.
template <Backend Acc, int N, Integer J, std::copy_constructible Kernel, class... Args>
    requires(N <= 4)
void launch(Queue<Acc> const& queue, Vec<N, J> const& extents, Kernel const& kernel, Args const&... args) {
    detail::submit<N>(queue, Acc::shape, detail::AnyVec(Vec<N>(extents)), kernel, args...);
}

template <Backend Acc, std::copy_constructible Kernel, class... Args>
void launch(Queue<Acc> const& queue, Integer auto count, Kernel const& kernel, Args const&... args) {
    launch(queue, Vec<1>(count), kernel, args...);
}

} // namespace suri
