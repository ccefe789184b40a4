#pragma once

#include <suri/kernel/elements.hpp>
#include <suri/memory/buffer.hpp>

namespace suri {
namespace detail {

struct Fill {
    template <Accelerator A, class T, int N>
    SURI_FN void operator()(A const& acc, View<T, N> view, T value) const {
        elements(acc, view.extents(), [&](Vec<N> const& at) { view[at] = value; });
    }
};

} // namespace detail

/// Queues the setting of every element to `value`. On a CPU, each thread first touches what it will later work on.
template <Backend Acc, Bitwise T, int N, Backend Common, Place P>
void fill(Queue<Acc> const& queue, Buffer<T, N, Common, P> const& buffer, std::type_identity_t<T> const& value) {
    launch(queue, buffer.extents(), detail::Fill{}, buffer, value);
}

/// The view's memory must be the device's.
template <Backend Acc, Bitwise T, int N>
void fill(Queue<Acc> const& queue, View<T, N> const& view, std::type_identity_t<T> const& value) {
    launch(queue, view.extents(), detail::Fill{}, view, value);
}

} // namespace suri
