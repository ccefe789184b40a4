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

} // namespace detail

/// Queues `out[at] = function(in[at]...)` for every position. All arrays must have equal extents, and `out` may be one
/// of `in`.
template <Backend Acc, ArrayOn<Acc> Out, class Function, ArrayOn<Acc>... In>
    requires detail::Writable<Out> && std::invocable<Function const&, detail::ElementOf<In> const&...>
void transform(Queue<Acc> const& queue, Out&& out, Function const& function, In&&... in) {
    launch(queue, detail::common_extents("transform", out, in...), detail::Transform{}, function, detail::operand(out),
           detail::operand(in)...);
}

} // namespace suri
