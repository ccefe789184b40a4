#pragma once

#include <suri/core/opaque.hpp>

#include <cstdint>

namespace suri {
namespace detail {

struct Wall {
    enum class Kind : std::uint8_t { none, dirichlet, neumann };
    Kind kind = Kind::none;
    double value = 0;
};

} // namespace detail

namespace stencil {

/// What a field does at walls. The default is no condition: then no stage may read beyond a wall.
class Boundary : public detail::Opaque<detail::Wall> {
public:
    using Opaque::Opaque;
    Boundary() : Opaque(detail::Wall{}) {}
};

/// The field has this value on the wall.
inline Boundary dirichlet(double value) {
    return Boundary(detail::Wall{detail::Wall::Kind::dirichlet, value});
}

/// The field has this derivative on the wall, along the positive axis.
inline Boundary neumann(double derivative) {
    return Boundary(detail::Wall{detail::Wall::Kind::neumann, derivative});
}

} // namespace stencil
} // namespace suri
