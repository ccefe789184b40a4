#pragma once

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
struct LaunchChecks {
    TypeName kernel;
    int device;
    int index_bits;
    Index longest_axis = 0; ///< the most elements that the grid has along one axis

    /// For indices narrower than 64 bits: throws unless every position that a loop can reach fits.
    void check_grid(AnyVec const& elements);
    void check_view(AnyVec const& extents, AnyVec const& pitches) const;

    void check_buffer(int its_device) const;
};

template <Backend Acc, class I>
struct LaunchSite : LaunchChecks {};

/// The customisation point that turns what `launch` is given into what the kernel receives.
template <class Arg>
struct KernelArgument {
    template <class Site>
    static Arg pass(Site const&, Arg const& arg) {
        return arg;
    }
};

template <class T, int N>
struct KernelArgument<View<T, N>> {
    template <class Acc, class I>
    static View<T, N, I> pass(LaunchSite<Acc, I> const& site, View<T, N> const& view) {
        if constexpr (sizeof(I) < sizeof(Index))
            site.check_view(view.extents(), view.pitches());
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
        constexpr auto name = detail::type_name<Kernel>();
        detail::check_division(name, detail::with_rank<4>(division), N, properties(queue.device()));
        if (detail::holds_nothing(division.blocks))
            return;

        detail::LaunchSite<Acc, I> site{{name, queue.device().index(), 8 * sizeof(I)}};
        if constexpr (sizeof(I) < sizeof(Index))
            site.check_grid(division.blocks * division.threads * division.elements);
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
