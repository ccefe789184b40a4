#pragma once

#include <suri/memory/allocation.hpp>

namespace suri {
namespace detail {

struct BufferAccess;

} // namespace detail

/// A buffer is an array of `N` axes in a backend's memory. Its copies and sub-views share that memory, which is
/// released after the last of them is gone and the queued work that uses it is done.
template <Bitwise T, int N, Backend Acc, Place P = Place::device>
class Buffer {
public:
    using Element = T;
    static constexpr int rank = N;

    /// Makes a buffer with no elements.
    Buffer() = default;

    SURI_FN T* data() const { return view_.data(); }
    SURI_FN Vec<N> extents() const { return view_.extents(); }
    SURI_FN Vec<N> pitches() const { return view_.pitches(); }
    SURI_FN Index size() const { return view_.size(); }
    std::string_view label() const { return owner_ ? owner_->label() : std::string_view(); }

    /// Returns a view of the elements. The host may touch them if they are pinned or managed, or belong to a CPU
    /// backend.
    SURI_FN View<T, N> view() const { return view_; }

    /// These are for kernels that receive the buffer inside a struct. A backend that checks views checks these too.
    template <class Position>
        requires requires(View<T, N> elements, Position position) { elements[position]; }
    SURI_FN T& operator[](Position const& position) const {
#if !SURI_DEVICE_PASS
        // Only the host's copies of a buffer have an owner.
        if constexpr (P == Place::device && !std::same_as<typename Acc::Memory, HostMemory>)
            if (owner_)
                detail::fail(detail::Pieces{"the host cannot index a buffer in a GPU's memory; copy it to the host, or "
                                            "allocate it as Place::managed"});
#endif
        return detail::KernelView<detail::LaunchSite<Acc, Index>::checked, T, N, Index>(view_)[position];
    }

    template <Ordinal... Js>
        requires(sizeof...(Js) == N)
    SURI_FN T& operator()(Js... position) const {
        return (*this)[Vec<N>(static_cast<Index>(position)...)];
    }

    SURI_FN auto begin() const { return view_.begin(); }
    SURI_FN auto end() const { return view_.end(); }

private:
    friend detail::BufferAccess;
    Buffer(detail::Shared<detail::Allocation> const& owner, View<T, N> const& view) : owner_(owner), view_(view) {}

    detail::Shared<detail::Allocation> owner_;
    View<T, N> view_;
};

namespace detail {

struct BufferAccess {
    template <class Acc, Place P, class T, int N>
    static Buffer<T, N, Acc, P> make(Shared<Allocation> const& owner, View<T, N> const& view) {
        return {owner, view};
    }

    template <class T, int N, class Acc, Place P>
    static Shared<Allocation> const& owner(Buffer<T, N, Acc, P> const& buffer) {
        return buffer.owner_;
    }

    template <class T, int N, class Acc, Place P>
    SURI_FN static View<T, N>& view(Buffer<T, N, Acc, P>& buffer) {
        return buffer.view_;
    }
};

/// Says whether kernels of `Acc` can touch a buffer that the backend `BufferAcc` has allocated.
template <class Acc, class BufferAcc, Place P>
inline constexpr bool addressable = std::same_as<typename BufferAcc::Memory, typename Acc::Memory> ||
                                    (P != Place::device && std::same_as<typename Acc::Memory, HostMemory>);

/// Returns the view through which kernels of `Acc` reach an array. A GPU may see registered memory at another address.
template <class Acc, class T, int N>
View<T, N> view_for_kernels(View<T, N> const& view) {
    return view;
}

template <class Acc, class T, int N, class BufferAcc, Place P>
View<T, N> view_for_kernels(Buffer<T, N, BufferAcc, P> const& buffer) {
    if constexpr (P == Place::pinned && std::same_as<Acc, BufferAcc>)
        if (auto const& owner = BufferAccess::owner(buffer))
            return {static_cast<T*>(owner->for_kernels(buffer.data())), buffer.extents(), buffer.pitches()};
    return buffer.view();
}

template <class T, int N, class BufferAcc, Place P>
struct KernelArgument<Buffer<T, N, BufferAcc, P>> {
    template <class Acc, class Idx>
    static KernelParameter<Acc, Idx, View<T, N>> pass(LaunchSite<Acc, Idx> site,
                                                      Buffer<T, N, BufferAcc, P> const& buffer) {
        static_assert(addressable<Acc, BufferAcc, P>,
                      "this queue's device cannot reach the buffer's memory; copy it to a buffer of that device");
        if (auto const& owner = BufferAccess::owner(buffer))
            owner->add_user(site.launch);
        return KernelArgument<View<T, N>>::pass(site, view_for_kernels<Acc>(buffer));
    }
};

} // namespace detail

/// Makes a buffer for the queue's device, with undefined contents. Rows longer than the device's `row_alignment` are
/// padded to a multiple of it.
template <Bitwise T, Place P = Place::device, Backend Acc, int N, Integer J>
    requires(alignof(T) <= allocation_alignment)
Buffer<T, N, Acc, P> alloc(Queue<Acc> const& queue, AllocOptions const& options, Vec<N, J> const& sizes) {
    Vec<N> const extents(sizes);
    auto const memory = detail::allocate_pitched(detail::Heap(queue.device(), P), *detail::state_of(queue), options,
                                                 extents, sizeof(T));
    return detail::BufferAccess::make<Acc, P>(
        memory.owner, View<T, N>(static_cast<T*>(memory.data), extents, detail::with_rank<N>(memory.pitches)));
}

template <Bitwise T, Place P = Place::device, Backend Acc, int N, Integer J>
Buffer<T, N, Acc, P> alloc(Queue<Acc> const& queue, Vec<N, J> const& extents) {
    return alloc<T, P>(queue, AllocOptions{}, extents);
}

template <Bitwise T, Place P = Place::device, Backend Acc, Integer... Js>
Buffer<T, sizeof...(Js), Acc, P> alloc(Queue<Acc> const& queue, AllocOptions const& options, Js... extents) {
    return alloc<T, P>(queue, options, Vec<sizeof...(Js)>(extents...));
}

template <Bitwise T, Place P = Place::device, Backend Acc, Integer... Js>
Buffer<T, sizeof...(Js), Acc, P> alloc(Queue<Acc> const& queue, Js... extents) {
    return alloc<T, P>(queue, AllocOptions{}, Vec<sizeof...(Js)>(extents...));
}

/// Returns the part of `buffer` in `box`, as a buffer that shares its memory. Positions in it count from the box's
/// corner.
template <Bitwise T, int N, Backend Acc, Place P>
Buffer<T, N, Acc, P> subview(Buffer<T, N, Acc, P> const& buffer, std::type_identity_t<Box<N>> const& box) {
    detail::check_box(detail::Pieces{"subview"}, box.lo, box.hi, buffer.extents());
    return detail::BufferAccess::make<Acc, P>(detail::BufferAccess::owner(buffer), subview(buffer.view(), box));
}

} // namespace suri
