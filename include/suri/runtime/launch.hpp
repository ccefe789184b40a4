#pragma once

#include <suri/core/type_name.hpp>
#include <suri/kernel/view.hpp>
#include <suri/runtime/queue.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri {
namespace detail {

template <class Kernel>
struct KernelIndex : std::type_identity<Index> {};

template <class Kernel>
    requires std::signed_integral<typename Kernel::Index>
struct KernelIndex<Kernel> : std::type_identity<typename Kernel::Index> {};

/// What an argument may need to know of the launch that it is part of.
template <Backend Acc, class I>
struct LaunchSite {
    std::string_view (*kernel)();
    int device;
    Index longest_axis; ///< the most elements that the grid has along one axis
};

/// The customisation point that turns what `launch` is given into what the kernel receives.
template <class Arg>
struct KernelArgument {
    template <class Site>
    static Arg const& pass(Site const&, Arg const& arg) {
        return arg;
    }
};

template <class T, int N>
struct KernelArgument<View<T, N>> {
    template <class Acc, class I>
    static View<T, N, I> pass(LaunchSite<Acc, I> const& site, View<T, N> const& view) {
        if constexpr (sizeof(I) < sizeof(Index)) {
            // A loop over the view steps once past its end.
            Index const span = view.extents()[N - 1] * view.pitches()[N - 1];
            if (span > largest<I> - site.longest_axis)
                fail("launch of \"", site.kernel(), "\": an argument of extents ", view.extents(), " is beyond its ",
                     8 * sizeof(I), "-bit indices; remove the kernel's Index alias");
        }
        return {view.data(), Vec<N, I>(view.extents()), Vec<N, I>(view.pitches())};
    }
};

template <class Acc, class I, class Arg>
using Passed = std::remove_cvref_t<decltype(KernelArgument<Arg>::pass(std::declval<LaunchSite<Acc, I>>(),
                                                                      std::declval<Arg const&>()))>;

} // namespace detail

/// Queues `kernel(acc, args...)` for every thread of `division`. Buffers arrive as views, and all else as copies.
/// A kernel with the member `using Index = std::int32_t` gets indices and views of that type, if all of them fit.
template <Backend Acc, int N, std::copy_constructible Kernel, class... Args>
void launch(Queue<Acc> const& queue, WorkDiv<N> const& division, Kernel const& kernel, Args const&... args) {
    using I = typename detail::KernelIndex<Kernel>::type;
    constexpr bool copyable = Bitwise<Kernel> && (Bitwise<detail::Passed<Acc, I, Args>> && ...);
    constexpr bool callable = std::is_invocable_v<Kernel const&, typename Acc::template Accelerator<N, I> const&,
                                                  detail::Passed<Acc, I, Args> const&...>;
    static_assert(copyable, "a kernel and its arguments must be trivially copyable; "
                            "put a container's data into a suri::Buffer and pass that");
    static_assert(callable, "the kernel cannot be called with these arguments; it needs a const operator() that takes "
                            "the accelerator, then one parameter for each argument of launch");
    if constexpr (copyable && callable) {
        detail::check_division(&detail::type_name<Kernel>, division, properties(queue.device()));
        if (detail::holds_nothing(division.blocks))
            return;

        detail::LaunchSite<Acc, I> site{&detail::type_name<Kernel>, queue.device().index(), 0};
        if constexpr (sizeof(I) < sizeof(Index)) {
            auto const elements = division.blocks * division.threads * division.elements;
            for (int axis = 0; axis < N; ++axis)
                site.longest_axis = detail::greater(site.longest_axis, elements[axis]);
            if (site.longest_axis > detail::largest<I> / 2)
                detail::fail("launch of \"", site.kernel(), "\": ", elements, " elements are beyond its ",
                             8 * sizeof(I), "-bit indices; remove the kernel's Index alias");
        }
        queue.model().template launch<I>(division, kernel, detail::KernelArgument<Args>::pass(site, args)...);
    }
}

/// Launches with a division that suits the backend and covers `extents`. The kernel visits them with `elements`.
template <Backend Acc, int N, Integer J, std::copy_constructible Kernel, class... Args>
void launch(Queue<Acc> const& queue, Vec<N, J> const& extents, Kernel const& kernel, Args const&... args) {
    launch(queue, make_work_div(queue.device(), Vec<N>(extents)), kernel, args...);
}

template <Backend Acc, std::copy_constructible Kernel, class... Args>
void launch(Queue<Acc> const& queue, Integer auto count, Kernel const& kernel, Args const&... args) {
    launch(queue, Vec<1>(count), kernel, args...);
}

} // namespace suri
