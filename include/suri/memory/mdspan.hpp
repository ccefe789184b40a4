// These conversions work with any implementation of `mdspan`: the standard library's, Kokkos's, or `cuda::std::mdspan`.
// Axis 0 of a view is the fastest in memory. So for a `layout_right`, whose last index is the fastest, the axes are
// reversed. Any other layout keeps their order.
#pragma once

#include <suri/core/error.hpp>
#include <suri/kernel/view.hpp>

#include <array>

namespace suri {

/// This admits an `mdspan` of one to four axes that has strides, and whose elements lie behind a plain pointer.
template <class M>
concept Mdspan = requires(M const& span) {
    { span.data_handle() } -> std::convertible_to<typename M::element_type*>;
    requires std::is_pointer_v<typename M::data_handle_type>;
    requires M::is_always_strided() && M::rank() >= 1 && M::rank() <= 4;
};

namespace detail {

template <class Extents>
struct SquareExtents;

template <template <class, std::size_t...> class Extents, class J, std::size_t... Sizes>
struct SquareExtents<Extents<J, Sizes...>> : std::type_identity<Extents<J, 2, 2>> {};

template <class M>
constexpr bool is_row_major() {
    using Square = typename M::layout_type::template mapping<typename SquareExtents<typename M::extents_type>::type>;
    if constexpr (std::is_constructible_v<Square, typename Square::extents_type>)
        return Square(typename Square::extents_type()).stride(0) > 1;
    else
        return false;
}

/// Returns the index of the `mdspan` that belongs to an axis of the view.
template <class M>
constexpr std::size_t index_of_axis(int axis) {
    return is_row_major<M>() ? M::rank() - 1 - static_cast<std::size_t>(axis) : static_cast<std::size_t>(axis);
}

} // namespace detail

/// Returns a view of the same elements. Throws unless neighbours along the view's x are neighbours in memory.
template <Mdspan M>
auto from_mdspan(M const& span) {
    constexpr int n = M::rank();
    Vec<n> extents;
    Vec<n> pitches;
    for (int axis = 0; axis < n; ++axis) {
        extents[axis] = static_cast<Index>(span.extent(detail::index_of_axis<M>(axis)));
        pitches[axis] = static_cast<Index>(span.stride(detail::index_of_axis<M>(axis)));
    }
    if (pitches[0] != 1 && extents[0] > 1 && !detail::holds_nothing(extents))
        detail::fail(
            detail::Pieces{"from_mdspan: the strides are ", detail::AnyVec(pitches),
                           ", but a view needs a first stride of 1; put the fastest index first, or use layout_right"});
    pitches[0] = 1;
    return View<typename M::element_type, n>(span.data_handle(), extents, pitches);
}

/// Returns an `M` of the same elements. Throws if the view does not fit the static extents or the index type of `M`, or
/// if it has gaps that the layout cannot describe.
template <Mdspan M, Bitwise T, int N, std::signed_integral Idx>
    requires(M::rank() == N && std::convertible_to<T (*)[1], typename M::element_type (*)[1]>)
M to_mdspan(View<T, N, Idx> const& view) {
    using J = typename M::index_type;
    using Mapping = typename M::mapping_type;
    Vec<N> const extents(view.extents());
    Vec<N> const pitches(view.pitches());
    auto const reject = [&](char const* reason) {
        detail::fail(detail::Pieces{"to_mdspan: a view of extents ", detail::AnyVec(extents), " and pitches ",
                                    detail::AnyVec(pitches), reason});
    };
    std::array<J, M::rank()> sizes{};
    std::array<J, M::rank()> strides{};
    for (int axis = 0; axis < N; ++axis) {
        std::size_t const at = detail::index_of_axis<M>(axis);
        if (Index const span = detail::greater(extents[axis], 1) * pitches[axis];
            static_cast<Index>(static_cast<J>(span)) != span)
            reject(" is too large for the mdspan's index type; use a wider one");
        if (M::static_extent(at) != SIZE_MAX && M::static_extent(at) != static_cast<std::size_t>(extents[axis]))
            reject(" does not have the mdspan's static extents; use dynamic ones");
        sizes[at] = static_cast<J>(extents[axis]);
        strides[at] = static_cast<J>(detail::greater(pitches[axis], 1));
    }
    auto const all_extents = [&]<std::size_t... At>(std::index_sequence<At...>) {
        return typename M::extents_type(sizes[At]...);
    }(std::make_index_sequence<M::rank()>{});
    if constexpr (std::is_constructible_v<Mapping, typename M::extents_type>) {
        Mapping const mapping(all_extents);
        for (std::size_t at = 0; at < M::rank(); ++at)
            if (sizes[at] > 1 && mapping.stride(at) != strides[at] && !detail::holds_nothing(extents))
                reject(" has gaps that this layout cannot describe; use layout_stride");
        return M(view.data(), mapping);
    } else {
        // Each implementation takes the strides in an array of its own library.
        using Strides = decltype(std::declval<Mapping const&>().strides());
        std::remove_cvref_t<Strides> own{};
        for (std::size_t at = 0; at < M::rank(); ++at)
            own[at] = strides[at];
        return M(view.data(), Mapping(all_extents, own));
    }
}

} // namespace suri
