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

/// Queues work that sets every element to `value`. On a CPU, each thread touches the memory that it will later work on,
/// which places that memory on the thread's NUMA node.
template <Backend Acc, Bitwise T, int N, Backend BufferAcc, Place P>
void fill(Queue<Acc> const& queue, Buffer<T, N, BufferAcc, P> const& buffer, std::type_identity_t<T> const& value) {
    launch(queue, buffer.extents(), detail::Fill{}, buffer, value);
}

/// Fills a view, whose memory must belong to the queue's device.
template <Backend Acc, Bitwise T, int N>
void fill(Queue<Acc> const& queue, View<T, N> const& view, std::type_identity_t<T> const& value) {
    launch(queue, view.extents(), detail::Fill{}, view, value);
}

} // namespace suri
