#pragma once

#include <suri/memory/buffer.hpp>

#include <initializer_list>

namespace suri {
namespace detail {

/// A `std::vector`, `std::array`, `std::span` or the like, in host memory.
template <class C>
concept Container = requires(C& container) {
    requires std::is_pointer_v<decltype(container.data())>;
    { container.size() } -> Integer;
};

template <class T, int N, class I>
View<T, N> view_of(View<T, N, I> const& view) {
    return view;
}

template <class T, int N, class Acc>
View<T, N> view_of(Buffer<T, N, Acc> const& buffer) {
    return buffer.view();
}

template <Container C>
auto view_of(C& container) {
    return View<std::remove_pointer_t<decltype(container.data())>>(container.data(), Vec<1>(container.size()));
}

template <class A>
using ViewOf = decltype(view_of(std::declval<A&>()));

/// Whether a queue of `Acc` can copy from and to an `A`.
template <class Acc, class A>
inline constexpr bool reaches = true;

template <class Acc, class T, int N, class Home>
inline constexpr bool reaches<Acc, Buffer<T, N, Home>> =
    std::same_as<typename Home::Memory, typename Acc::Memory> || std::same_as<typename Home::Memory, HostMemory>;

/// Whether two boxes of the same extents and pitches, `distance` elements apart, have an element in common.
template <int N>
bool boxes_meet(Index distance, Vec<N> const& extents, Vec<N> const& pitches, int axis = N - 1) {
    if (axis == 0)
        return distance < extents[0] && -distance < extents[0];
    distance = greater(distance, -distance);
    Index const steps = distance / pitches[axis];
    for (Index const step : {steps, steps + 1})
        if (step < extents[axis] && boxes_meet(distance - step * pitches[axis], extents, pitches, axis - 1))
            return true;
    return false;
}

/// Merges the axes that both sides hold without gaps, so that the backend sees few and long rows.
SURI_COLD inline Transfer merge_axes(Transfer const& given) {
    Transfer merged = given;
    merged.extents = {given.extents[0], 1, 1, 1};
    int last = 0;
    for (int axis = 1; axis < 4; ++axis) {
        if (given.extents[axis] == 1)
            continue;
        if (given.to_pitches[axis] != merged.to_pitches[last] * merged.extents[last] ||
            given.from_pitches[axis] != merged.from_pitches[last] * merged.extents[last]) {
            ++last;
            merged.to_pitches[last] = given.to_pitches[axis];
            merged.from_pitches[last] = given.from_pitches[axis];
        }
        merged.extents[last] *= given.extents[axis];
    }
    return merged;
}

template <Backend Acc, class T, int N>
SURI_COLD void copy_views(Queue<Acc> const& queue, View<T, N> const& to, View<T const, N> const& from) {
    if (to.extents() != from.extents())
        fail("copy: the destination has extents ", to.extents(), ", but the source has ", from.extents(),
             "; copy between equal extents, with subview if need be");
    check_extents("copy", to.extents());
    if (holds_nothing(to.extents()))
        return;

    constexpr auto size = static_cast<Index>(sizeof(T));
    if (to.pitches() == from.pitches()) {
        auto const bytes_apart = static_cast<Index>(reinterpret_cast<std::uintptr_t>(to.data()) -
                                                    reinterpret_cast<std::uintptr_t>(from.data()));
        if (bytes_apart == 0)
            return;
        if (boxes_meet(bytes_apart / size, to.extents(), to.pitches()))
            fail("copy: the destination overlaps the source; copy through a second buffer");
    }

    Transfer transfer{reinterpret_cast<std::byte*>(to.data()), reinterpret_cast<std::byte const*>(from.data()),
                      with_rank<4>(to.extents()), with_rank<4>(to.pitches() * size, 0),
                      with_rank<4>(from.pitches() * size, 0)};
    transfer.extents[0] *= size;
    transfer.to_pitches[0] = transfer.from_pitches[0] = 1;
    queue.model().copy(merge_axes(transfer));
}

/// A flat array seen with the other side's extents.
template <class T, int N>
View<T, N> reshape(char const* side, View<T, 1> const& flat, Vec<N> const& extents) {
    if (flat.extents()[0] != saturating_product(extents))
        fail("copy: the ", side, " has ", flat.extents()[0], " elements, but the other side's extents ", extents,
             " hold ", saturating_product(extents), "; resize it");
    return {flat.data(), extents};
}

} // namespace detail

/// A buffer, a view, or a contiguous container of the host.
template <class A>
concept Array = requires { typename detail::ViewOf<A>; };

/// Queues a copy between arrays of equal extents. A side of one axis may also hold the other's elements, x fastest.
/// A container or a view's memory must stay alive, and untouched, until the queue has been waited for.
template <Backend Acc, Array To, Array From>
void copy(Queue<Acc> const& queue, To&& to, From&& from) {
    using T = typename detail::ViewOf<To>::Element;
    constexpr int to_rank = detail::ViewOf<To>::rank;
    constexpr int from_rank = detail::ViewOf<From>::rank;
    static_assert(!std::is_const_v<T>, "the destination of a copy is read-only; it comes first: copy(queue, to, from)");
    static_assert(std::same_as<T const, typename detail::ViewOf<From>::Element const>,
                  "a copy does not convert: both sides need the same element type");
    static_assert(to_rank == from_rank || to_rank == 1 || from_rank == 1,
                  "the sides of a copy need the same number of axes, unless one of them is flat");
    static_assert(detail::reaches<Acc, std::remove_cvref_t<To>> && detail::reaches<Acc, std::remove_cvref_t<From>>,
                  "this queue cannot reach the buffer's memory; copy on a queue of the buffer's backend");
    static_assert((!detail::Container<To> || Bitwise<To> || std::is_reference_v<To>) &&
                      (!detail::Container<From> || Bitwise<From> || std::is_reference_v<From>),
                  "a temporary container may be gone before the queue copies it; give it a name");

    auto const target = detail::view_of(to);
    View<T const, from_rank> const source = detail::view_of(from);
    if constexpr (to_rank == from_rank)
        detail::copy_views(queue, target, source);
    else if constexpr (to_rank == 1)
        detail::copy_views(queue, detail::reshape("destination", target, source.extents()), source);
    else
        detail::copy_views(queue, target, detail::reshape("source", source, target.extents()));
}

} // namespace suri
