// Arguments that tell a stencil where and when it is.
#pragma once

#include <suri/grid/clock.hpp>
#include <suri/grid/location.hpp>

namespace suri {
namespace detail {

template <stencil::Location L>
struct Position {
    /// Gives the positions of other points, as in `position(face_x)`.
    template <stencil::Location Other>
    constexpr Position<Other> operator()(stencil::At<Other> /*location*/) const {
        return {};
    }
};

template <stencil::Location L, bool Volume>
struct Widths {
    /// Gives the sizes of the cells around other points, as in `cell_widths(face_x)`.
    template <stencil::Location Other>
    constexpr Widths<Other, Volume> operator()(stencil::At<Other> /*location*/) const {
        return {};
    }
};

struct PointIndex {};

struct GridTime {
    template <Backend Acc, int N>
    double operator()(stencil::Grid<Acc, N> const& grid) const {
        return read_scalar(*scalar_of(state_of(grid), GridScalar::time));
    }
};

struct StepNumber {
    template <Backend Acc, int N>
    Index operator()(stencil::Grid<Acc, N> const& grid) const {
        return state_of(grid)->step;
    }
};

struct Itself {};

} // namespace detail

namespace stencil {

/// This argument arrives as a `Vector` of the coordinates of cell centres.
inline constexpr detail::Position<Location::cell> position;

/// This argument arrives as a `Vector` of the cell's widths. Around a face, a cell reaches from centre to centre.
inline constexpr detail::Widths<Location::cell, false> cell_widths;

/// This argument is the product of the cell's widths.
inline constexpr detail::Widths<Location::cell, true> cell_volume;

/// This argument arrives as a `Vector` of integers.
inline constexpr detail::PointIndex point_index;

/// This argument is the grid's time, which `tick` and the integrators advance. The host reads it as
/// `current_time(grid)`.
inline constexpr detail::GridTime current_time;

/// This argument is the number of steps that the grid has finished, as an integer. The host reads it as
/// `step_number(grid)`.
inline constexpr detail::StepNumber step_number;

/// Among the arguments of a boundary condition, this stands for the field that has the condition.
inline constexpr detail::Itself itself;

template <Backend Acc, int N>
void set_clock(Grid<Acc, N> const& grid, double time, Index step = 0) {
    detail::set_clock(detail::state_of(grid), {time, 0}, step);
}

} // namespace stencil
} // namespace suri
