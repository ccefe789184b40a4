// Restriction and prolongation between a grid and its coarsened twin.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/solve/coarsened.hpp>
#include <suri/solve/transfer_kernel.hpp>

namespace suri {
namespace detail::transfer {

enum class Call : std::uint8_t { restrict_to, prolong_to, add_prolonged };

void carry_out(Call call, Kernels const& kernels, SumsLaunch launch_sums, FieldPart const& to, FieldPart const& from);

template <class T, class U, int N, class Acc, stencil::Location To, stencil::Location From>
void between(Call call, stencil::Field<T, N, Acc, To> const& to, stencil::Field<U, N, Acc, From> const& from) {
    static_assert(Real<T> && Real<U>, "restriction and prolongation take fields of float or double; copy a mask into "
                                      "such a field with a stage first");
    static_assert(To == From, "the coarse and the fine field must have the same location, such as face_x for both");
    carry_out(call, kernels_of<Acc>(), sums_launch_of<Acc>(), state_of(to), state_of(from));
}

} // namespace detail::transfer

namespace stencil {

// In these three calls, `coarse` lies on a grid that `coarsened` has made from the grid of `fine`. All ranks make them.

/// Sets each point of the coarse field's region to the mean of the fine field over that point's volume.
template <FieldElement T, FieldElement U, int N, Backend Acc, Location Coarse, Location Fine>
void restrict_to(Field<T, N, Acc, Coarse> const& coarse, Field<U, N, Acc, Fine> const& fine) {
    detail::transfer::between(detail::transfer::Call::restrict_to, coarse, fine);
}

/// Sets the fine field's region by linear interpolation of the coarse field and its ghosts.
template <FieldElement T, FieldElement U, int N, Backend Acc, Location Fine, Location Coarse>
void prolong_to(Field<T, N, Acc, Fine> const& fine, Field<U, N, Acc, Coarse> const& coarse) {
    detail::transfer::between(detail::transfer::Call::prolong_to, fine, coarse);
}

/// Adds to the fine field what `prolong_to` would set it to.
template <FieldElement T, FieldElement U, int N, Backend Acc, Location Fine, Location Coarse>
void add_prolonged(Field<T, N, Acc, Fine> const& fine, Field<U, N, Acc, Coarse> const& coarse) {
    detail::transfer::between(detail::transfer::Call::add_prolonged, fine, coarse);
}

} // namespace stencil
} // namespace suri
