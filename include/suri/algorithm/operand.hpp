#pragma once

#include <suri/memory/array.hpp>

namespace suri {
namespace detail {

template <class A>
concept HostArray = Container<A> || std::is_array_v<std::remove_reference_t<A>>;

} // namespace detail

/// This admits a buffer, a view of memory that the device can reach, or on a CPU backend a container.
template <class A, class Acc>
concept ArrayOn = Array<A> && detail::elements_outlive_call<A> &&
                  (!detail::HostArray<A> || std::same_as<typename Acc::Memory, HostMemory>);

namespace detail {

template <class A>
using ElementOf = std::remove_const_t<typename ViewOf<A>::Element>;

template <class A>
concept Writable = !std::is_const_v<typename ViewOf<A>::Element>;

template <class A>
concept Flat = ViewOf<A>::rank == 1;

/// Returns the array in the form to pass to `launch`. A buffer stays a buffer, so that the queue keeps it alive.
template <class A>
auto operand(A& array) {
    if constexpr (HostArray<A>)
        return make_view(array);
    else
        return array;
}

void check_same_extents(char const* call, AnyVec const& first, AnyVec const& other);

/// Throws unless the array `name` has at least `needed` elements.
void check_room(char const* call, char const* name, Index size, Index needed);

template <class First, class... Rest>
auto common_extents([[maybe_unused]] char const* call, First& first, Rest&... rest) {
    auto const extents = make_view(first).extents();
    (check_same_extents(call, extents, make_view(rest).extents()), ...);
    return extents;
}

template <class T, class Acc>
Buffer<T, 1, Acc> scratch(Queue<Acc> const& queue, Index count) {
    return alloc<T>(queue, AllocOptions{"scratch of an algorithm", true}, count);
}

/// Returns the first `count` elements of a buffer or view.
template <class A>
A head(A const& array, Index count) {
    return subview(array, Box<1>{0, count});
}

template <class Order, class A, class B = A>
concept Compares = !Array<Order> && std::predicate<Order const&, ElementOf<A> const&, ElementOf<B> const&>;

} // namespace detail
} // namespace suri
