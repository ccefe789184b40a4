// Reductions as arguments of a stage. The stencil gives a reduction each point's contribution with `next`.
#pragma once

#include <suri/analysis/parameter.hpp>
#include <suri/grid/field.hpp>
#include <suri/grid/scalar.hpp>

namespace suri {
namespace detail {

template <Reduction Kind, int N, class Acc, stencil::Location L, int Stretched, bool HasResult>
struct ReductionOver {
    /// Returns the reduction as an argument for a stage, which leaves the result in `scalar`.
    ReductionOver<Kind, N, Acc, L, Stretched, true> into(stencil::Scalar<Acc> const& scalar) const {
        return {grid, region, state_of(scalar)};
    }

    Shared<GridState> grid;
    Box<3> region;
    Shared<ScalarState> result{};
};

template <Reduction Kind>
struct Over {
    /// Reduces over the points of the field's region.
    template <class T, int N, class Acc, stencil::Location L, int Form>
    ReductionOver<Kind, N, Acc, L, stretched_axes_of(Form), false>
    operator()(stencil::Field<T, N, Acc, L, Form> const& field) const {
        return {state_of(field)->grid, state_of(field).region};
    }

    /// Reduces over all of the grid's points at a location.
    template <class Acc, int N, int Stretched, stencil::Location L = stencil::Location::cell>
    auto operator()(stencil::Grid<Acc, N, Stretched> const& grid, stencil::At<L> /*location*/ = {}) const {
        constexpr stencil::Location location = on_axes<N, L>();
        return ReductionOver<Kind, N, Acc, location, Stretched, false>{state_of(grid),
                                                                       {{}, points_at(*state_of(grid), location)}};
    }
};

} // namespace detail

namespace stencil {

/// A sum is exact and is rounded once, so it does not depend on the order of the points.
inline constexpr detail::Over<detail::Reduction::sum> sum_over;
inline constexpr detail::Over<detail::Reduction::min> min_over;
inline constexpr detail::Over<detail::Reduction::max> max_over;

} // namespace stencil
} // namespace suri
