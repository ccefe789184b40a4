#pragma once

#include <suri/memory/allocation.hpp>
#include <suri/runtime/launch.hpp>

namespace suri {
namespace detail {

struct BufferAccess;

} // namespace detail

/// An array of `N` axes in a device's memory. Copies of a buffer, and its sub-views, share that memory, which is
/// released after the last of them is gone and the work queued on it is done.
template <Bitwise T, int N, Backend Acc>
class Buffer {
public:
    using Element = T;
    static constexpr int rank = N;

    /// No elements.
    Buffer() = default;

    T* data() const { return view_.data(); }
    Vec<N> extents() const { return view_.extents(); }
    Vec<N> pitches() const { return view_.pitches(); }

    /// The elements, without ownership. The host may touch them only if `Acc::Memory` is `HostMemory`.
    View<T, N> view() const { return view_; }

private:
    friend detail::BufferAccess;
    Buffer(detail::Shared<detail::Allocation> const& owner, View<T, N> const& view) : owner_(owner), view_(view) {}

    detail::Shared<detail::Allocation> owner_;
    View<T, N> view_;
};

namespace detail {

struct BufferAccess {
    template <class Acc, class T, int N>
    static Buffer<T, N, Acc> make(Shared<Allocation> const& owner, View<T, N> const& view) {
        return {owner, view};
    }

    template <class T, int N, class Acc>
    static Shared<Allocation> const& owner(Buffer<T, N, Acc> const& buffer) {
        return buffer.owner_;
    }
};

template <class T, int N, class Home>
struct KernelArgument<Buffer<T, N, Home>> {
    template <class Acc, class I>
    static View<T, N, I> pass(LaunchSite<Acc, I> const& site, Buffer<T, N, Home> const& buffer) {
        static_assert(std::same_as<typename Home::Memory, typename Acc::Memory>,
                      "this queue's device cannot reach the buffer's memory; copy it to a buffer of that device");
        if (auto const& owner = BufferAccess::owner(buffer))
            site.check_buffer(owner->device());
        return KernelArgument<View<T, N>>::pass(site, buffer.view());
    }
};

} // namespace detail

/// A buffer on the queue's device, with undefined contents. Rows of at least `row_alignment` bytes are padded to it.
template <Bitwise T, Backend Acc, int N, Integer J>
    requires(alignof(T) <= allocation_alignment)
Buffer<T, N, Acc> alloc(Queue<Acc> const& queue, Vec<N, J> const& sizes) {
    Vec<N> const extents(sizes);
    auto const memory = detail::allocate_pitched(detail::Heap(queue.device()), extents, sizeof(T));
    return detail::BufferAccess::make<Acc>(
        memory.owner, View<T, N>(static_cast<T*>(memory.data), extents, detail::with_rank<N>(memory.pitches)));
}

template <Bitwise T, Backend Acc, Integer... Js>
Buffer<T, sizeof...(Js), Acc> alloc(Queue<Acc> const& queue, Js... extents) {
    return alloc<T>(queue, Vec<sizeof...(Js)>(extents...));
}

/// The part of `buffer` in `box`, as a buffer that shares its memory. Positions in it count from the box's corner.
template <Bitwise T, int N, Backend Acc>
Buffer<T, N, Acc> subview(Buffer<T, N, Acc> const& buffer, std::type_identity_t<Box<N>> const& box) {
    detail::check_box(detail::Pieces{"subview"}, box.lo, box.hi, buffer.extents());
    return detail::BufferAccess::make<Acc>(detail::BufferAccess::owner(buffer), subview(buffer.view(), box));
}

} // namespace suri
