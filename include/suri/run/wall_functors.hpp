// Boundary conditions whose value a functor gives.
#pragma once

#include <suri/analysis/wall_formula.hpp>
#include <suri/run/stage.hpp>

namespace suri {
namespace detail {

template <class Functor, int N, class... Parameters>
constexpr stencil::Location location_of_result(ParameterList<Parameters...> /*parameters*/) {
    if constexpr (std::is_invocable_v<Functor const&, MemberTerm<Parameters, ProbePoint<N>>...>)
        return Operand<std::invoke_result_t<Functor const&, MemberTerm<Parameters, ProbePoint<N>>...>>::location;
    return anywhere;
}

template <class Functor, class Acc, int N, class... Args>
stencil::Boundary make_condition(Wall::Kind kind, stencil::Grid<Acc, N> const& grid, Args const&... args) {
    auto const formula = make_formula<Use::wall, Acc, N, Functor>(state_of(grid), args...);
    constexpr auto location = location_of_result<Functor, N>(typename ParametersOf<Use::wall, Args...>::List{});
    return stencil::Boundary(Condition{{kind}, make_wall_formula(formula, location)});
}

} // namespace detail

namespace stencil {

/// The field's value on the wall is what `functor(args...)` returns there. `position` is the point on the wall, and a
/// field, or `itself`, is read at its own outermost layer.
template <Backend Acc, int N, std::copy_constructible Functor, std::copy_constructible... Args>
Boundary dirichlet(Grid<Acc, N> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::make_condition<Functor>(detail::Wall::Kind::dirichlet, grid, args...);
}

/// The functor gives the field's derivative on the wall, along the positive axis.
template <Backend Acc, int N, std::copy_constructible Functor, std::copy_constructible... Args>
Boundary neumann(Grid<Acc, N> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::make_condition<Functor>(detail::Wall::Kind::neumann, grid, args...);
}

/// The functor gives the field's value on the wall and everywhere beyond it.
template <Backend Acc, int N, std::copy_constructible Functor, std::copy_constructible... Args>
Boundary outside(Grid<Acc, N> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::make_condition<Functor>(detail::Wall::Kind::constant, grid, args...);
}

} // namespace stencil
} // namespace suri
