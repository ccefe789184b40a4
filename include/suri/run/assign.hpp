#pragma once

#include <suri/grid/field.hpp>
#include <suri/memory/copy.hpp>

#include <vector>

namespace suri {
namespace detail {

inline double position(FieldState const& field, int axis, Index i) {
    auto const& along = field.grid->axes[axis];
    return along.origin + (static_cast<double>(i) + (staggered(field.location, axis) ? 0 : 0.5)) * spacing(along);
}

/// Sets `to`, which holds the field's points in `box`.
template <int N, class T, class Function>
void evaluate(FieldState const& field, Box<3> const& box, View<T, 3> const& to, Function& function) {
    for (Index k = 0; k < to.extents()[2]; ++k) {
        [[maybe_unused]] double const z = position(field, 2, box.lo[2] + k);
        for (Index j = 0; j < to.extents()[1]; ++j) {
            [[maybe_unused]] double const y = position(field, 1, box.lo[1] + j);
            for (Index i = 0; i < to.extents()[0]; ++i) {
                double const x = position(field, 0, box.lo[0] + i);
                if constexpr (N == 1)
                    to(i, j, k) = static_cast<T>(function(x));
                else if constexpr (N == 2)
                    to(i, j, k) = static_cast<T>(function(x, y));
                else
                    to(i, j, k) = static_cast<T>(function(x, y, z));
            }
        }
    }
}

/// Goes through host memory a piece at a time, so that a field may be larger than the host has room for.
template <int N, class T, Backend Acc, class Function>
void evaluate_in_pieces(Queue<Acc> const& queue, FieldState const& field, Function& function) {
    constexpr Index piece_points = Index{1} << 20;
    auto const points = field.points();
    auto piece = Vec<3>::all(1);
    for (int axis = 0; axis < 3; ++axis)
        piece[axis] = lesser(points[axis], piece_points / product(piece));
    std::vector<T> staging(static_cast<std::size_t>(product(piece)));
    Vec<3> at;
    do {
        Box<3> const box{at * piece, min(at * piece + piece, points)};
        View<T, 3> const values(staging.data(), box.extents());
        evaluate<N>(field, box, values, function);
        copy(queue, subview(field.view<T>(), box), values);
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

/// Sets every point to `function` of its position. The calling thread calls it once for each point, x fastest, so it
/// may be any host code, and may have state. Wall faces that a boundary condition sets keep to that condition.
template <Real T, int N, Backend Acc, Location L, FunctionOfPosition<N> Function>
void assign(Field<T, N, Acc, L> const& field, Function&& function) {
    auto const& state = detail::state_of(field);
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    auto const points = state->points();
    if (detail::holds_nothing(points))
        return;
    state->filled = false;
    if constexpr (std::same_as<typename Acc::Memory, HostMemory>) {
        wait(queue);
        detail::evaluate<N>(*state, {{}, points}, state->template view<T>(), function);
    } else {
        detail::evaluate_in_pieces<N, T>(queue, *state, function);
    }
    state->filled = false; // the function may have read the field, and so filled it
}

/// Sets every point to `value`.
template <Real T, int N, Backend Acc, Location L>
void assign(Field<T, N, Acc, L> const& field, Number auto value) {
    auto const& state = detail::state_of(field);
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    state->filled = false;
    fill(queue, state->template view<T>(), static_cast<T>(value));
}

} // namespace stencil
} // namespace suri
