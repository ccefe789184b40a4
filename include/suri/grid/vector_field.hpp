// Makes vectors and tensors whose components are fields.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/grid/vector.hpp>

namespace suri {
namespace detail {

/// Puts component `a` of a vector at `Bits`, moved half a cell along axis `a`.
template <int Bits>
struct Staggering {};

template <int Axis, int Bits>
constexpr auto place_of(Staggering<Bits>) {
    return stencil::At<location_of(Bits ^ (1 << Axis))>{};
}

template <int Axis, stencil::Location L>
constexpr auto place_of(stencil::At<L> location) {
    return location;
}

/// Returns where an entry of a tensor lies. That is `staggered`, unless all entries lie at one location.
template <class Place, class Staggered>
constexpr auto place_of_entry([[maybe_unused]] Place place, [[maybe_unused]] Staggered staggered) {
    if constexpr (std::same_as<Place, Staggering<7>>)
        return staggered;
    else
        return place;
}

template <class Place>
concept VectorPlace = requires(Place place) { place_of<0>(place); };

/// Puts `normal` on the walls across `axis`, and `tangential` on the other walls.
stencil::Walls component_walls(int axis, stencil::Boundary const& normal, stencil::Boundary const& tangential,
                               int dimensions);

template <class T, class Grid, class Place, int... Axis>
auto make_components(Grid const& grid, std::string_view name, Place place, stencil::Boundary const& normal,
                     stencil::Boundary const& tangential, std::integer_sequence<int, Axis...>) {
    return stencil::Vector{stencil::make_field<T>(grid, join({name, ".", axis_name(Axis)}), place_of<Axis>(place),
                                                  component_walls(Axis, normal, tangential, Grid::rank))...};
}

/// Does for fields what `each` does for terms. Device code may call `each`, which therefore cannot copy a handle.
template <class Fields, class Function>
Fields each_field(Fields const& fields, Function const& function) {
    return [&]<int... Nth>(std::integer_sequence<int, Nth...>) {
        return Fields{function(component<Nth>(fields))...};
    }(std::make_integer_sequence<int, Compound<Fields>::size>{});
}

} // namespace detail

namespace stencil {

/// Puts each component of a vector on the faces across its axis, where `grad` of a cell field lies.
inline constexpr detail::Staggering<0> faces;

/// Puts each component of a vector on the edges along its axis, where `curl` of a face vector lies. It needs three
/// axes.
inline constexpr detail::Staggering<7> edges;

/// Makes a `Vector` of fields, one for each axis, on `faces`, on `edges`, or all at one location. A component has the
/// condition `normal` on the walls across its own axis, and `tangential` on the other walls.
template <FieldElement T, Backend Acc, int N, int Stretched, detail::VectorPlace Place>
auto make_vector_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, Place place, Boundary const& normal,
                       Boundary const& tangential) {
    return detail::make_components<T>(grid, name, place, normal, tangential, std::make_integer_sequence<int, N>{});
}

template <FieldElement T, Backend Acc, int N, int Stretched, detail::VectorPlace Place>
auto make_vector_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, Place place,
                       Boundary const& boundary = {}) {
    return make_vector_field<T>(grid, name, place, boundary, boundary);
}

/// Makes a symmetric `Tensor` of fields. With `edges`, it lies where `strain_rate` of a face vector does: the diagonal
/// is on cells, and the rest is on edges, or on nodes in two dimensions. With a location, all entries lie there.
template <FieldElement T, Backend Acc, int N, int Stretched, class Place>
    requires(std::same_as<Place, detail::Staggering<7>> || requires { At(Place()); })
auto make_tensor_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, Place place,
                       Boundary const& boundary = {}) {
    auto const make = [&](char const* suffix, auto staggered) {
        return make_field<T>(grid, detail::join({name, suffix}), detail::place_of_entry(place, staggered), boundary);
    };
    if constexpr (N == 1)
        return Tensor{make(".xx", cell)};
    else if constexpr (N == 2)
        return Tensor{make(".xx", cell), make(".yy", cell), make(".xy", edge_z)};
    else
        return Tensor{make(".xx", cell),   make(".yy", cell),   make(".zz", cell),
                      make(".xy", edge_z), make(".xz", edge_y), make(".yz", edge_x)};
}

/// Applies `inner` to each component.
template <detail::AnyCompound Fields>
Fields inner(Fields const& fields, Index layers = 1) {
    return detail::each_field(fields, [&](auto const& field) { return inner(field, layers); });
}

} // namespace stencil
} // namespace suri
