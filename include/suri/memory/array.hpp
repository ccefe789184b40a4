// Buffers, views and the host's containers, treated alike.
#pragma once

#include <suri/memory/buffer.hpp>

namespace suri {

/// A `std::vector`, `std::array`, `std::span` or the like, in host memory.
template <class C>
concept Container = requires(C& container) {
    requires std::is_pointer_v<decltype(container.data())>;
    { container.size() } -> Integer;
};

namespace detail {

/// A temporary that is trivially copyable, such as a span, is taken to refer to elements that outlive it.
template <class A>
inline constexpr bool keeps_elements = !Container<A> || Bitwise<A> || std::is_reference_v<A>;

void check_element_count(Index count, AnyVec const& extents);

} // namespace detail

/// The array's elements, without ownership.
template <Bitwise T, int N, std::signed_integral Idx>
View<T, N> make_view(View<T, N, Idx> const& view) {
    return view;
}

template <Bitwise T, int N, Backend Acc, Place P>
View<T, N> make_view(Buffer<T, N, Acc, P> const& buffer) {
    return buffer.view();
}

template <Container C>
    requires detail::keeps_elements<C>
auto make_view(C&& container) {
    return View<std::remove_pointer_t<decltype(container.data())>>(container.data(), Vec<1>(container.size()));
}

template <Bitwise T, std::size_t Size>
    requires(!std::is_array_v<T>)
View<T> make_view(T (&array)[Size]) {
    return {array, Vec<1>(Size)};
}

/// The container's elements as an array of these extents, x fastest. Throws unless it has exactly that many.
template <Container C, int N, Integer J>
    requires detail::keeps_elements<C>
auto make_view(C&& container, Vec<N, J> const& extents) {
    detail::check_element_count(static_cast<Index>(container.size()), Vec<N>(extents));
    return View<std::remove_pointer_t<decltype(container.data())>, N>(container.data(), Vec<N>(extents));
}

namespace detail {

template <class A>
using ViewOf = decltype(make_view(std::declval<A&>()));

} // namespace detail

/// A buffer, a view, or a contiguous container or plain array of the host.
template <class A>
concept Array = requires { typename detail::ViewOf<A>; };

} // namespace suri
