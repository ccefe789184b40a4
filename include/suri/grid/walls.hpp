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
    enum class Kind : std::uint8_t { none, dirichlet, neumann, even, constant };
    Kind kind = Kind::none;
    double value = 0;

    bool sets_wall_face() const { return kind != Kind::none && kind != Kind::even; }
};

/// Holds what `make_field` checks about a functor that gives a wall's values. `make_wall_formula` adds the functor's
/// code.
struct WallFormula {
    GridState const* grid;
    stencil::Location location; ///< The functor's result lies here.
    bool reads_distributed_fields;
};

struct Condition : Wall {
    Shared<WallFormula> formula{}; ///< If there is a formula, it gives `value` point by point.
};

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
    return Boundary(detail::Condition{{detail::Wall::Kind::dirichlet, value}});
}

/// The field has this derivative on the wall, along the positive axis.
inline Boundary neumann(double derivative) {
    return Boundary(detail::Condition{{detail::Wall::Kind::neumann, derivative}});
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
    return Boundary(detail::Condition{{detail::Wall::Kind::constant, value}});
}

} // namespace stencil
} // namespace suri
