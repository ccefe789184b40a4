// Exchanges halos on request, for kernels that work on a field's views. Stencils need none of this.
#pragma once

#include <suri/run/access.hpp>

namespace suri {
namespace detail {

void exchange_halos(Kernels const& kernels, std::vector<FieldPart> const& fields, Index depth);
void accumulate_halo(Kernels const& kernels, FieldPart const& field, Index depth);

} // namespace detail

namespace stencil {

/// Brings `depth` layers around this rank's points up to date, from their owners and from the boundary conditions, with
/// one message for each peer. Call it between the kernels of an opaque stage, or of an open access.
template <Backend Acc, int N, FieldElement... T, Location... L>
    requires(sizeof...(T) > 0)
void exchange(Index depth, Field<T, N, Acc, L> const&... fields) {
    detail::exchange_halos(detail::kernels_of<Acc>(), {detail::state_of(fields)...}, depth);
}

/// Adds the values in `depth` layers around this rank's points to the points that they stand for, and leaves the layers
/// zero. A ghost beyond a wall stands for its mirror image, and is subtracted under `dirichlet` and `odd`. Under
/// `outside`, or with no condition, it is dropped.
template <FieldElement T, int N, Backend Acc, Location L>
void accumulate_halo(Index depth, Field<T, N, Acc, L> const& field) {
    static_assert(detail::spans_all(L), "accumulate_halo needs a whole field, and not a profile or a slab");
    detail::accumulate_halo(detail::kernels_of<Acc>(), detail::state_of(field), depth);
}

} // namespace stencil
} // namespace suri
