#pragma once

#include <suri/algorithm/operand.hpp>
#include <suri/algorithm/operations.hpp>
#include <suri/kernel/elements.hpp>

namespace suri {
namespace detail {

/// Returns the first position whose element fails the test. All elements that pass it must come first.
template <class Sorted, class Test>
SURI_FN Index partition_point(Sorted const& sorted, Test const& test) {
    Index first = 0;
    for (Index count = sorted.extents()[0]; count > 0;) {
        Index const half = count / 2;
        first += test(sorted[first + half]) ? count - half : 0;
        count = half;
    }
    return first;
}

template <class V>
concept FlatView = V::rank == 1 && requires(V const& view) { view[Index{0}]; };

/// Numbers of different types are compared in their common type, and anything else in the type of the elements.
template <class Element, class T>
struct ComparedAs : std::remove_const<Element> {};

template <Number Element, Number T>
struct ComparedAs<Element, T> : std::common_type<Element, T> {};

template <bool Upper, class Sorted, class T, class Before>
SURI_FN Index search_one(Sorted const& sorted, T const& given, Before const& before) {
    using Common = typename ComparedAs<std::remove_const_t<typename Sorted::Element>, T>::type;
    auto const value = static_cast<Common>(given);
    auto const order = total_order<Common>(before);
    return detail::partition_point(sorted, [&](auto const& element) SURI_ALWAYS_INLINE {
        return Upper ? !order(value, static_cast<Common>(element)) : order(static_cast<Common>(element), value);
    });
}

} // namespace detail

/// In a kernel, returns the first position in `sorted` whose element does not come before `value`.
template <detail::FlatView Sorted, std::convertible_to<typename Sorted::Element> T, class Before = Less>
SURI_FN Index lower_bound(Sorted const& sorted, T const& value, Before const& before = {}) {
    return detail::search_one<false>(sorted, value, before);
}

/// In a kernel, returns the first position in `sorted` whose element comes after `value`.
template <detail::FlatView Sorted, std::convertible_to<typename Sorted::Element> T, class Before = Less>
SURI_FN Index upper_bound(Sorted const& sorted, T const& value, Before const& before = {}) {
    return detail::search_one<true>(sorted, value, before);
}

namespace detail {

template <bool Upper>
struct SearchAll {
    template <Accelerator A, class Out, class Sorted, class Values, class Before>
    SURI_FN void operator()(A const& acc, Out out, Sorted sorted, Values values, Before const& before) const {
        elements(acc, out.extents(), [&](auto at) {
            out[at] = static_cast<typename Out::Element>(search_one<Upper>(sorted, values[at], before));
        });
    }
};

template <class J>
void check_positions_fit(char const* call, Index count) {
    if (static_cast<Index>(static_cast<J>(count)) != count)
        fail(Pieces{call, ": positions up to ", count, " do not fit the elements of the result; use a wider integer"});
}

template <bool Upper, class Acc, class Out, class Sorted, class Values, class Before>
void search_all(Queue<Acc> const& queue, Out& out, Sorted& sorted, Values& values, Before const& before) {
    char const* const call = Upper ? "upper_bound" : "lower_bound";
    check_positions_fit<ElementOf<Out>>(call, make_view(sorted).size());
    launch(queue, common_extents(call, out, values), SearchAll<Upper>{}, operand(out), operand(sorted), operand(values),
           before);
}

template <class Out, class Sorted, class Values, class Before>
concept Searches = Writable<Out> && Integer<ElementOf<Out>> && Flat<Sorted> &&
                   std::convertible_to<ElementOf<Values>, ElementOf<Sorted>> && Compares<Before, Sorted>;

} // namespace detail

/// Queues `out[at] = lower_bound(sorted, values[at], before)` for every position of `values`.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> Sorted, ArrayOn<Acc> Values, class Before = Less>
    requires detail::Searches<Out, Sorted, Values, Before>
void lower_bound(Queue<Acc> const& queue, Out&& out, Sorted&& sorted, Values&& values, Before const& before = {}) {
    detail::search_all<false>(queue, out, sorted, values, before);
}

/// Queues `out[at] = upper_bound(sorted, values[at], before)` for every position of `values`.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> Sorted, ArrayOn<Acc> Values, class Before = Less>
    requires detail::Searches<Out, Sorted, Values, Before>
void upper_bound(Queue<Acc> const& queue, Out&& out, Sorted&& sorted, Values&& values, Before const& before = {}) {
    detail::search_all<true>(queue, out, sorted, values, before);
}

} // namespace suri
