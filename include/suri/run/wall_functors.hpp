// Boundary conditions whose value a functor gives.
#pragma once

#include <suri/analysis/wall_formula.hpp>
#include <suri/run/stage.hpp>

namespace suri {
namespace detail {

template <class Functor, class P, class... Parameters>
constexpr stencil::Location location_of_result(ParameterList<Parameters...> /*parameters*/) {
    if constexpr (std::is_invocable_v<Functor const&, MemberTerm<Parameters, P>...>)
        return Operand<std::invoke_result_t<Functor const&, MemberTerm<Parameters, P>...>>::location;
    return anywhere;
}

template <class Functor, class Acc, int N, int Stretched, class... Args>
stencil::Boundary with_formula(Condition condition, stencil::Grid<Acc, N, Stretched> const& grid, Args const&... args) {
    using Given = ParametersOf<Use::wall, Args...>;
    using P = ProbePoint<N, Stretched>;
    constexpr auto location = location_of_result<Functor, P>(typename Given::List{});
    condition.formula =
        make_wall_formula(make_formula<Use::wall, Acc, N, Stretched, Functor>(state_of(grid), args...), location);
    return stencil::Boundary(condition);
}

/// Takes the given value where the velocity points inwards, and otherwise the field's own.
template <int Axis>
struct InflowOrOutflow {
    SURI_FN constexpr auto operator()(auto own, auto velocity, auto value, auto index) const {
        auto const inwards = select(component<Axis>(index) == 0, velocity(), -velocity());
        return select(inwards > 0, value(), own());
    }
};

} // namespace detail

namespace stencil {

/// The field's value on the wall is what `functor(args...)` returns there. `position` is the point on the wall, and a
/// field, or `itself`, is read at its own outermost layer.
template <int Order = 2, Backend Acc, int N, int Stretched, std::copy_constructible Functor,
          std::copy_constructible... Args>
Boundary dirichlet(Grid<Acc, N, Stretched> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::with_formula<Functor>(detail::condition_of_order<Order>(detail::Wall::Kind::dirichlet), grid,
                                         args...);
}

/// The functor gives the field's derivative on the wall, along the positive axis.
template <int Order = 2, Backend Acc, int N, int Stretched, std::copy_constructible Functor,
          std::copy_constructible... Args>
Boundary neumann(Grid<Acc, N, Stretched> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::with_formula<Functor>(detail::condition_of_order<Order>(detail::Wall::Kind::neumann), grid, args...);
}

/// The functor gives `a` times the field plus `b` times its derivative along the positive axis.
template <int Order = 2, Backend Acc, int N, int Stretched, std::copy_constructible Functor,
          std::copy_constructible... Args>
Boundary robin(double a, double b, Grid<Acc, N, Stretched> const& grid, Functor const& /*functor*/,
               Args const&... args) {
    return detail::with_formula<Functor>(detail::robin_condition<Order>(a, b), grid, args...);
}

/// The functor gives the field's value on the wall and everywhere beyond it.
template <Backend Acc, int N, int Stretched, std::copy_constructible Functor, std::copy_constructible... Args>
Boundary outside(Grid<Acc, N, Stretched> const& grid, Functor const& /*functor*/, Args const&... args) {
    return detail::with_formula<Functor>({{detail::Wall::Kind::constant}}, grid, args...);
}

/// The functor gives the value that an upwind flux carries in through the wall.
template <Backend Acc, int N, int Stretched, std::copy_constructible Functor, std::copy_constructible... Args>
Boundary inflow(Grid<Acc, N, Stretched> const& grid, Functor const& functor, Args const&... args) {
    return outside(grid, functor, args...);
}

/// Serves a wall that the flow may cross in either direction. Where `velocity` points inwards, it carries `value` in,
/// which is a number or a `Scalar`. Elsewhere the field flows out freely. `velocity` lies on the wall's faces.
template <Real T, int N, Backend Acc, Location L, int Form, std::copy_constructible Inflowing>
Boundary inflow(Field<T, N, Acc, L, Form> const& velocity, Inflowing const& value) {
    static_assert(L == Location::face_x || L == Location::face_y || L == Location::face_z,
                  "inflow takes the component of the velocity that lies on the wall's faces, such as V.x");
    constexpr int axis = detail::bits_of(L) / 2; // The bits 1, 2 and 4 stand for the axes 0, 1 and 2.
    Grid<Acc, N> const grid(detail::state_of(velocity)->grid);
    auto condition =
        detail::state_of(outside(grid, detail::InflowOrOutflow<axis>{}, itself, velocity, value, point_index));
    condition.formula->only_across = axis;
    return Boundary(condition);
}

} // namespace stencil
} // namespace suri
