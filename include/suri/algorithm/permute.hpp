// A sort with several arrays of values sorts their positions once, and then rearranges each array.
#pragma once

#include <suri/algorithm/sort.hpp>
#include <suri/algorithm/transform.hpp>
#include <suri/memory/struct_argument.hpp>

namespace suri {
namespace detail {

struct Gather {
    template <Accelerator A, class Out, class In, class Order>
    SURI_FN void operator()(A const& acc, Out out, In in, Order order) const {
        for (Index const i : elements(acc, out.extents()))
            out[i] = in[order[i]];
    }
};

/// Returns scratch memory that holds `in[order[i]]` at each `i`.
template <class Acc, class In>
auto gathered(Queue<Acc> const& queue, In const& in, Buffer<Index, 1, Acc> const& order) {
    auto const out = scratch<std::remove_const_t<typename In::Element>>(queue, order.size());
    launch(queue, out.extents(), Gather{}, out, in, order);
    return out;
}

/// This admits an array that a sort can rearrange, or a struct of such arrays.
template <class A, class Acc>
concept SortValues =
    (ArrayOn<A, Acc> && Writable<A> && Flat<A>) || (!Array<A> && StructOfBuffers<std::remove_cvref_t<A>>);

/// Calls `visit(buffer)` for each buffer within a struct. Its other members, such as a mass that all particles share,
/// do not move in a sort.
template <class Member, class Visit>
void for_each_buffer([[maybe_unused]] Member const& member, [[maybe_unused]] Visit const& visit) {
    if constexpr (Bitwise<Member>) {
        static_assert(
            !requires { requires Writable<Member> && Member::rank == 1; },
            "a sort moves the buffers of a struct, but not its views; use buffers, or give the arrays one by one");
        return;
    } else if constexpr (std::is_array_v<Member> || is_std_array<Member>) {
        for (auto const& element : member)
            for_each_buffer(element, visit);
    } else if constexpr (StructOfBuffers<Member>) {
        with_all_members(member, [&](auto const&... members) { (for_each_buffer(members, visit), ...); });
    } else {
        static_assert(Flat<Member>, "a sort moves only buffers of one axis");
        visit(member);
    }
}

template <class Values, class Visit>
void for_each_array(Values& values, Visit const& visit) {
    if constexpr (Array<Values>)
        visit(operand(values));
    else
        for_each_buffer(values, visit);
}

/// Rearranges the keys and values. `find_order(keys, order)` sorts a copy of the keys, together with their positions.
template <class Acc, class FindOrder, class Keys, class... Values>
void sort_by_order(char const* call, Queue<Acc> const& queue, FindOrder const& find_order, Keys const& keys,
                   Values&... values) {
    check_extents(call, keys.extents());
    (for_each_array(values, [&](auto const& array) { check_same_extents(call, keys.extents(), array.extents()); }),
     ...);
    auto const own_keys = scratch<typename Keys::Element>(queue, keys.size());
    auto const order = scratch<Index>(queue, keys.size());
    copy(queue, own_keys, keys);
    suri::iota(queue, order);
    find_order(own_keys, order);
    (for_each_array(values, [&](auto const& array) { copy(queue, array, gathered(queue, array, order)); }), ...);
    // The keys come last, because they may be a member of a struct among the values.
    copy(queue, keys, own_keys);
}

/// Calls `sort(before, values...)`, where `before` is the last argument if that is an order of the keys, and otherwise
/// `Less`.
template <class Keys, class Sort, class Next, class... Rest>
void with_order_last(Sort const& sort, Next& next, Rest&... rest) {
    if constexpr (sizeof...(Rest) > 0)
        with_order_last<Keys>([&](auto const& before, auto&... values) { sort(before, next, values...); }, rest...);
    else if constexpr (Compares<Next, Keys>)
        sort(next);
    else
        sort(Less{}, next);
}

} // namespace detail

/// Queues a stable sort of the keys, which moves the elements of several arrays with their keys. A struct of buffers
/// stands for all its members, and the keys may be one of those. The last argument may be the order, as for `sort`.
template <Backend Acc, ArrayOn<Acc> Keys, detail::SortValues<Acc> First, class... Rest>
    requires detail::Writable<Keys> && detail::Flat<Keys> &&
             ((detail::SortValues<Rest, Acc> || detail::Compares<Rest, Keys>) && ...) &&
             (!Array<First> || (detail::SortValues<Rest, Acc> || ...))
void sort_by_key(Queue<Acc> const& queue, Keys&& keys, First&& first, Rest&&... rest) {
    auto const sort = [&](auto const& before, auto&... values) {
        auto const find_order = [&](auto const& own_keys, auto const& order) {
            detail::sort_arrays(queue, own_keys, order, before);
        };
        detail::sort_by_order("sort_by_key", queue, find_order, detail::operand(keys), values...);
    };
    detail::with_order_last<Keys>(sort, first, rest...);
}

} // namespace suri
