#pragma once

#include <suri/algorithm/operand.hpp>
#include <suri/kernel/elements.hpp>

namespace suri {
namespace detail {

struct Transform {
    template <Accelerator A, class Function, class Out, class... In>
    SURI_FN void operator()(A const& acc, Function const& function, Out out, In... in) const {
        elements(acc, out.extents(),
                 [&](auto at) { out[at] = static_cast<typename Out::Element>(function(std::as_const(in[at])...)); });
    }
};

struct Iota {
    template <Accelerator A, class Out, class T>
    SURI_FN void operator()(A const& acc, Out out, T first, T step) const {
        auto const pitches = View<T, Out::rank>(nullptr, out.extents()).pitches();
        elements(acc, out.extents(),
                 [&](auto at) { out[at] = static_cast<T>(first + static_cast<T>(dot(at, pitches)) * step); });
    }
};

} // namespace detail

/// Queues work that sets the elements to `first`, `first + step` and so on, x fastest.
template <Backend Acc, ArrayOn<Acc> Out>
    requires detail::Writable<Out> && Number<detail::ElementOf<Out>>
void iota(Queue<Acc> const& queue, Out&& out, detail::ElementOf<Out> first = 0, detail::ElementOf<Out> step = 1) {
    launch(queue, make_view(out).extents(), detail::Iota{}, detail::operand(out), first, step);
}

/// Queues `out[at] = function(in[at]...)` for every position. All arrays must have equal extents, and `out` may be one
/// of `in`.
template <Backend Acc, ArrayOn<Acc> Out, class Function, ArrayOn<Acc>... In>
    requires detail::Writable<Out> && std::invocable<Function const&, detail::ElementOf<In> const&...>
void transform(Queue<Acc> const& queue, Out&& out, Function const& function, In&&... in) {
    launch(queue, detail::common_extents("transform", out, in...), detail::Transform{}, function, detail::operand(out),
           detail::operand(in)...);
}

} // namespace suri
