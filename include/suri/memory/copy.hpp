#pragma once

#include <suri/memory/buffer.hpp>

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

/// The memory of a buffer. Other arrays do not say, and count as the queue's own.
template <class Acc, class A>
struct MemoryOf : std::type_identity<typename Acc::Memory> {};

template <class Acc, class T, int N, class Home>
struct MemoryOf<Acc, Buffer<T, N, Home>> : std::type_identity<typename Home::Memory> {};

/// A buffer whose release knows nothing of the queues of `Acc`.
template <class Acc, class A>
inline constexpr bool foreign =
    !std::same_as<typename MemoryOf<Acc, std::remove_cvref_t<A>>::type, typename Acc::Memory>;

/// Whether a queue of `Acc` can copy from and to an `A`.
template <class Acc, class A>
inline constexpr bool reaches =
    !foreign<Acc, A> || std::same_as<typename MemoryOf<Acc, std::remove_cvref_t<A>>::type, HostMemory>;

/// One side of a copy.
struct AnyView {
    template <class T, int N>
    AnyView(View<T, N> const& view)
        : data(view.data()), extents(view.extents()), pitches(with_rank<4>(view.pitches())) {}

    void const* data;
    AnyVec extents;
    Vec<4> pitches;
};

/// Throws unless the sides fit. The result has no bytes if there is nothing to do.
Transfer plan_copy(AnyView to, AnyView from, Index element_bytes);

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
    static_assert(detail::reaches<Acc, To> && detail::reaches<Acc, From>,
                  "this queue cannot reach the buffer's memory; copy on a queue of the buffer's backend");
    static_assert((!detail::Container<To> || Bitwise<To> || std::is_reference_v<To>) &&
                      (!detail::Container<From> || Bitwise<From> || std::is_reference_v<From>),
                  "a temporary container may be gone before the queue copies it; give it a name");

    auto const transfer = detail::plan_copy(detail::view_of(to), detail::view_of(from), sizeof(T));
    if (transfer.extents[0] > 0)
        queue.model().copy(transfer);
    if constexpr (detail::foreign<Acc, To> || detail::foreign<Acc, From>)
        wait(queue);
}

} // namespace suri
