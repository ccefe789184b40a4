#pragma once

#include <suri/grid/vector_field.hpp>
#include <suri/memory/copy.hpp>

#include <vector>

namespace suri {
namespace detail {

template <int N, stencil::Location L>
inline constexpr int spanned_axes = N - !spans(L, 0) - !spans(L, 1) - !spans(L, 2);

/// Sets `to`, which holds the field's points in `box`.
template <int N, stencil::Location L, class T, class Function>
void evaluate(GridState const& grid, Box<3> const& box, View<T, 3> const& to, Function& function) {
    for (Index k = 0; k < to.extents()[2]; ++k) {
        [[maybe_unused]] double const z = coordinate(grid, L, 2, box.lo[2] + k);
        for (Index j = 0; j < to.extents()[1]; ++j) {
            [[maybe_unused]] double const y = coordinate(grid, L, 1, box.lo[1] + j);
            for (Index i = 0; i < to.extents()[0]; ++i) {
                double const x = coordinate(grid, L, 0, box.lo[0] + i);
                double const first = spans(L, 0) ? x : spans(L, 1) ? y : z;
                if constexpr (spanned_axes<N, L> == 1)
                    to(i, j, k) = static_cast<T>(function(first));
                else if constexpr (spanned_axes<N, L> == 2)
                    to(i, j, k) = static_cast<T>(function(first, spans(L, 0) && spans(L, 1) ? y : z));
                else
                    to(i, j, k) = static_cast<T>(function(x, y, z));
            }
        }
    }
}

/// Goes through host memory a piece at a time, so that a field may be larger than the host has room for.
template <int N, stencil::Location L, class T, Backend Acc, class Function>
void evaluate_in_pieces(Queue<Acc> const& queue, FieldPart const& field, Function& function) {
    constexpr Index piece_points = Index{1} << 20;
    auto const points = field.region.extents();
    auto piece = Vec<3>::all(1);
    for (int axis = 0; axis < 3; ++axis)
        piece[axis] = lesser(points[axis], piece_points / product(piece));
    std::vector<T> staging(static_cast<std::size_t>(product(piece)));
    Vec<3> at;
    do {
        Box<3> const box{field.region.lo + at * piece, field.region.lo + min(at * piece + piece, points)};
        View<T, 3> const values(staging.data(), box.extents());
        evaluate<N, L>(*field->grid, box, values, function);
        copy(queue, subview(field->view<T>(), box), values);
        wait(queue);
    } while (advance(at, ceil_div(points, piece)));
}

} // namespace detail

namespace stencil {

/// Takes one coordinate for each of `N` axes, and gives a number.
template <class Function, int N>
concept FunctionOfPosition = (N == 1 && std::is_invocable_r_v<double, Function&, double>) ||
                             (N == 2 && std::is_invocable_r_v<double, Function&, double, double>) ||
                             (N == 3 && std::is_invocable_r_v<double, Function&, double, double, double>);

/// Sets every point of the region to `function` of its coordinates along the axes that the field has. The calling
/// thread calls it once for each point, x fastest, so it may be any host code, and may have state. Wall faces that a
/// boundary condition sets keep to that condition.
template <FieldElement T, int N, Backend Acc, Location L, FunctionOfPosition<detail::spanned_axes<N, L>> Function>
void assign(Field<T, N, Acc, L> const& field, Function&& function) {
    auto const& state = detail::state_of(field);
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    if (state.region.empty())
        return;
    state->filled = false;
    if constexpr (std::same_as<typename Acc::Memory, HostMemory>) {
        wait(queue);
        detail::evaluate<N, L>(*state->grid, state.region, subview(state->template view<T>(), state.region), function);
    } else {
        detail::evaluate_in_pieces<N, L, T>(queue, state, function);
    }
    state->filled = false; // the function may have read the field, and so filled it
}

/// Sets every point of the region to `value`.
template <FieldElement T, int N, Backend Acc, Location L>
void assign(Field<T, N, Acc, L> const& field, Number auto value) {
    auto const& state = detail::state_of(field);
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    detail::check_fits(*state, static_cast<double>(value));
    state->filled = false;
    fill(queue, subview(state->template view<T>(), state.region), static_cast<T>(value));
}

/// Sets every component of a vector or tensor field to `value`.
template <detail::AnyCompound Fields>
void assign(Fields const& fields, Number auto value) {
    detail::each_field(fields, [&](auto const& field) {
        assign(field, value);
        return field;
    });
}

} // namespace stencil
} // namespace suri
