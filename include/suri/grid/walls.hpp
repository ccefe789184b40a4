// The boundary conditions that a field can have at its walls.
#pragma once

#include <suri/core/opaque.hpp>
#include <suri/core/shared.hpp>
#include <suri/grid/location.hpp>

#include <cstdint>

namespace suri {
namespace detail {

struct GridState;

struct Wall {
    enum class Kind : std::uint8_t { none, dirichlet, neumann, even, constant, robin, extrapolate };
    Kind kind = Kind::none;
    /// Ghosts lie on a polynomial that is fitted to this many owned points. With none, they mirror one point.
    std::uint8_t points = 0;
    double value = 0;

    bool sets_wall_face() const { return kind != Kind::none && kind != Kind::even && kind != Kind::extrapolate; }
};

/// Holds what `make_field` checks about a functor that gives a wall's values. `make_wall_formula` adds the functor's
/// code.
struct WallFormula {
    GridState const* grid;
    stencil::Location location; ///< The functor's result lies here.
    bool reads_distributed_fields;
    int takes_itself_for_cells = 0; ///< Along these stretched axes, operators on `itself` have the weights for cells.
    int only_across = -1;           ///< Unless this is negative, the formula suits only the walls across that axis.
};

struct Condition : Wall {
    Shared<WallFormula> formula{}; ///< If there is a formula, it gives `value` point by point.
    int order = 2;
    /// A Robin condition holds this multiple of the field, plus this multiple of its derivative, at `value`.
    double of_value = 0;
    double of_slope = 0;
};

template <int Order>
Condition condition_of_order(Wall::Kind kind, double value = 0) {
    static_assert(Order == 2 || Order == 4 || Order == 6 || Order == 8, "a wall's order must be 2, 4, 6 or 8");
    return {{kind, 0, value}, {}, Order};
}

template <int Order>
Condition robin_condition(double of_value, double of_slope, double value = 0) {
    auto condition = condition_of_order<Order>(Wall::Kind::robin, value);
    condition.of_value = of_value;
    condition.of_slope = of_slope;
    return condition;
}

} // namespace detail

namespace stencil {

/// Says what a field does at a wall. The default is no condition, and then no stage may read beyond the wall.
class Boundary : public detail::Opaque<detail::Condition> {
public:
    using Opaque::Opaque;
    Boundary() : Opaque(detail::Condition{}) {}
};

/// Gives conditions by side. The most specific condition wins: `.x_low` overrides `.x`, which overrides `.others`.
struct Walls {
    Boundary x{}, x_low{}, x_high{};
    Boundary y{}, y_low{}, y_high{};
    Boundary z{}, z_low{}, z_high{};
    Boundary others{};
};

/// The field has this value on the wall.
inline Boundary dirichlet(double value) {
    return Boundary(detail::Condition{{detail::Wall::Kind::dirichlet, 0, value}});
}

/// The field has this derivative on the wall, along the positive axis.
inline Boundary neumann(double derivative) {
    return Boundary(detail::Condition{{detail::Wall::Kind::neumann, 0, derivative}});
}

/// These two keep operators of the same order accurate up to the wall, as in `dirichlet<4>(1)`.
template <int Order>
Boundary dirichlet(double value) {
    return Boundary(detail::condition_of_order<Order>(detail::Wall::Kind::dirichlet, value));
}

template <int Order>
Boundary neumann(double derivative) {
    return Boundary(detail::condition_of_order<Order>(detail::Wall::Kind::neumann, derivative));
}

/// On the wall, `a` times the field plus `b` times its derivative along the positive axis is `value`.
template <int Order = 2>
Boundary robin(double a, double b, double value) {
    return Boundary(detail::robin_condition<Order>(a, b, value));
}

/// Beyond the wall, the field follows the polynomial through its outermost `Order` points. That says nothing of points
/// on the wall, so stages compute them.
template <int Order = 2>
Boundary extrapolate() {
    static_assert(Order >= 1 && Order <= 8, "extrapolate takes from 1 to 8 points");
    return Boundary(detail::Condition{{detail::Wall::Kind::extrapolate}, {}, Order});
}

/// The field is symmetric about the wall. That says nothing of points on the wall, so stages compute them.
inline Boundary even() {
    return Boundary(detail::Condition{{detail::Wall::Kind::even}});
}

/// The field is antisymmetric about the wall.
inline Boundary odd() {
    return dirichlet(0);
}

/// The field has this value on the wall and everywhere beyond it.
inline Boundary outside(double value) {
    return Boundary(detail::Condition{{detail::Wall::Kind::constant, 0, value}});
}

/// An upwind flux carries this value in through the wall. Under `dirichlet`, it would carry a mirror image instead.
inline Boundary inflow(double value) {
    return outside(value);
}

} // namespace stencil
} // namespace suri
