// This header lets functions treat buffers, views and the host's containers alike.
#pragma once

#include <suri/memory/buffer.hpp>

namespace suri {

/// This admits a `std::vector`, `std::array`, `std::span` or the like, in host memory.
template <class C>
concept Container = requires(C& container) {
    requires std::is_pointer_v<decltype(container.data())>;
    requires Bitwise<std::remove_pointer_t<decltype(container.data())>>;
    { container.size() } -> Integer;
} && !requires(C& array) { array.pitches(); };

namespace detail {

/// Says whether the elements of an argument of type `A` outlive the call. Those of a temporary container do not. A
/// trivially copyable temporary, such as a span, is assumed to refer to elements that do.
template <class A>
inline constexpr bool elements_outlive_call = !Container<A> || Bitwise<A> || std::is_reference_v<A>;

void check_element_count(Index count, AnyVec const& extents);

} // namespace detail

/// Returns a view of the array's elements.
template <Bitwise T, int N, std::signed_integral Idx>
View<T, N> make_view(View<T, N, Idx> const& view) {
    return view;
}

template <Bitwise T, int N, Backend Acc, Place P>
View<T, N> make_view(Buffer<T, N, Acc, P> const& buffer) {
    return buffer.view();
}

template <Container C>
    requires detail::elements_outlive_call<C>
auto make_view(C&& container) {
    return View<std::remove_pointer_t<decltype(container.data())>>(container.data(), Vec<1>(container.size()));
}

template <Bitwise T, std::size_t Size>
    requires(!std::is_array_v<T>)
View<T> make_view(T (&array)[Size]) {
    return {array, Vec<1>(Size)};
}

/// Views the container's elements as an array of these extents, x fastest. Throws unless it has exactly that many.
template <Container C, int N, Integer J>
    requires detail::elements_outlive_call<C>
auto make_view(C&& container, Vec<N, J> const& extents) {
    detail::check_element_count(static_cast<Index>(container.size()), Vec<N>(extents));
    return View<std::remove_pointer_t<decltype(container.data())>, N>(container.data(), Vec<N>(extents));
}

namespace detail {

template <class A>
using ViewOf = decltype(make_view(std::declval<A&>()));

} // namespace detail

/// This admits a buffer, a view, or a contiguous container or plain array on the host.
template <class A>
concept Array = requires { typename detail::ViewOf<A>; };

} // namespace suri
