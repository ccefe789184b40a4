#pragma once

#include <suri/memory/array.hpp>

namespace suri {
namespace detail {

/// Says whether a queue of `Acc` can reach an array of type `A`, and whether the array is pageable host memory. Only a
/// buffer's type tells where it lies, so other arrays are assumed to be reachable.
template <class Acc, class A>
struct CopySide {
    static constexpr bool reached = true;
    static constexpr bool pageable = false;
    static Allocation* owner(A const&) { return nullptr; }
};

template <class Acc, class T, int N, class BufferAcc, Place P>
struct CopySide<Acc, Buffer<T, N, BufferAcc, P>> {
    static constexpr bool reached =
        addressable<Acc, BufferAcc, P> || P != Place::device || std::same_as<typename BufferAcc::Memory, HostMemory>;
    static constexpr bool pageable = !addressable<Acc, BufferAcc, P>;

    static Allocation* owner(Buffer<T, N, BufferAcc, P> const& buffer) {
        return BufferAccess::owner(buffer).operator->();
    }
};

/// Describes the source or the destination of a copy, without its element type.
struct AnyView {
    template <class T, int N>
    AnyView(View<T, N> const& view, Allocation* its_owner = nullptr)
        : data(static_cast<void const*>(view.data())), extents(view.extents()), pitches(with_rank<4>(view.pitches())),
          owner(its_owner) {}

    void const* data;
    AnyVec extents;
    Vec<4> pitches;
    Allocation* owner;
};

/// Returns the transfer that makes the copy, which has no bytes if there is nothing to do. Throws if the two sides do
/// not match.
Transfer plan_copy(AnyView to, AnyView from, Index element_bytes);

void queue_copy(QueueState const& queue, AnyView const& to, AnyView const& from, Index element_bytes);

} // namespace detail

/// Queues a copy between arrays of equal extents, which may lie on different devices. Alternatively, one side may have
/// a single axis that holds all elements of the other side, x fastest. The memory of a container or a view must stay
/// alive and untouched until the queue has been waited for.
template <Backend Acc, Array To, Array From>
void copy(Queue<Acc> const& queue, To&& to, From&& from) {
    using T = typename detail::ViewOf<To>::Element;
    using Target = detail::CopySide<Acc, std::remove_cvref_t<To>>;
    using Source = detail::CopySide<Acc, std::remove_cvref_t<From>>;
    constexpr int to_rank = detail::ViewOf<To>::rank;
    constexpr int from_rank = detail::ViewOf<From>::rank;
    static_assert(!std::is_const_v<T>, "the destination of a copy is read-only; it comes first: copy(queue, to, from)");
    static_assert(std::same_as<T const, typename detail::ViewOf<From>::Element const>,
                  "a copy does not convert: both sides need the same element type");
    static_assert(to_rank == from_rank || to_rank == 1 || from_rank == 1,
                  "the sides of a copy need the same number of axes, unless one of them is flat");
    static_assert(Target::reached && Source::reached,
                  "this queue cannot reach the buffer's memory; copy on a queue of the buffer's backend");
    static_assert(detail::elements_outlive_call<To> && detail::elements_outlive_call<From>,
                  "a temporary container may be gone before the queue copies it; give it a name");

    detail::queue_copy(*detail::state_of(queue), detail::AnyView(make_view(to), Target::owner(to)),
                       detail::AnyView(make_view(from), Source::owner(from)), sizeof(T));
    // A GPU's runtime may block on pageable memory anyway. Always waiting gives the caller something to rely on.
    if constexpr (Target::pageable || Source::pageable)
        wait(queue);
}

} // namespace suri
