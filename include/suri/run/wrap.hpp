// Fields on arrays that another code owns.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/run/kernels.hpp>

namespace suri {
namespace stencil {

/// Counts the layers of ghosts on each side, with one number for all axes or one number for each axis.
struct GhostWidth {
    GhostWidth(Index all = 0) : layers(Vec<3>::all(all)) {}
    GhostWidth(Index x, Index y, Index z = 0) : layers(x, y, z) {}

    Vec<3> layers;
};

struct WrapOptions {
    GhostWidth ghosts{};
    /// If this is false, Suri exchanges the ghosts and fills them by `walls`.
    bool caller_fills_ghosts = false;
    /// This says whether the array lies in the memory of the grid's device, and not the host's. On a CPU, the two are
    /// the same.
    bool on_device = false;
    Walls walls{};
};

} // namespace stencil

namespace detail {

/// Only the address of `array` is in bytes: its extents and pitches count the field's elements.
FieldPart wrap_array(Shared<GridState> const& grid, std::string_view name, stencil::Location location, ElementType type,
                     View<std::byte, 3> const& array, stencil::WrapOptions const& options);

/// With a null `box`, these take the handle's region. If that is all of the field, they take all of the array.
void fetch_array(FieldPart const& field, Box<3> const* box);
void mark_array_changed(FieldPart const& field, Box<3> const* box);

void fill_array_ghosts(Kernels const& kernels, FieldPart const& field);

/// Throws unless the field wraps an array.
Wrapped& wrapped_by(FieldState const& field, char const* call);

} // namespace detail

namespace stencil {

/// Makes a field whose values are those of `array`. The array holds this rank's points and their ghosts, and must
/// outlive every use of the field. All ranks call this, and all throw if the array is unsuitable on any rank.
template <FieldElement T, Backend Acc, int N, Location L = Location::cell, int Stretched = 0>
auto wrap(Grid<Acc, N, Stretched> const& grid, std::string_view name, View<T, N> const& array,
          WrapOptions const& options = {}, At<L> /*location*/ = {}) {
    constexpr Location location = detail::on_axes<N, L>();
    static_assert(detail::spans_all(location), "wrap takes whole fields; copy a profile in with scatter");
    return Field<T, N, Acc, location, Stretched>(
        detail::wrap_array(detail::state_of(grid), name, location, detail::element_type<T>,
                           {reinterpret_cast<std::byte*>(array.data()), detail::with_rank<3>(array.extents(), 1),
                            detail::with_rank<3>(array.pitches(), 0)},
                           options));
}

/// Makes the array current, by copying what the device has changed. It involves no other rank.
template <FieldElement T, int N, Backend Acc, Location L>
void fetch(Field<T, N, Acc, L> const& field) {
    detail::fetch_array(detail::state_of(field), nullptr);
}

/// Fetches only this rank's part of a box, which is given in global indices and may extend into the ghosts.
template <FieldElement T, int N, Backend Acc, Location L>
void fetch(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    auto const part = detail::on_three_axes(box);
    detail::fetch_array(detail::state_of(field), &part);
}

/// Says that the caller has written the array. The values go to the device when they are next needed there.
template <FieldElement T, int N, Backend Acc, Location L>
void mark_changed(Field<T, N, Acc, L> const& field) {
    detail::mark_array_changed(detail::state_of(field), nullptr);
}

template <FieldElement T, int N, Backend Acc, Location L>
void mark_changed(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    auto const part = detail::on_three_axes(box);
    detail::mark_array_changed(detail::state_of(field), &part);
}

/// Exchanges and fills all of the array's ghosts, for the caller's own loops. `fetch` then copies them into the array.
/// All ranks call it.
template <FieldElement T, int N, Backend Acc, Location L>
void fill_ghosts(Field<T, N, Acc, L> const& field) {
    detail::fill_array_ghosts(detail::kernels_of<Acc>(), detail::state_of(field));
}

/// Returns the copies that this rank has made so far, including those for snapshots.
template <FieldElement T, int N, Backend Acc, Location L>
Transfers transfers(Field<T, N, Acc, L> const& field) {
    return detail::wrapped_by(*detail::state_of(field), "transfers").transfers;
}

} // namespace stencil
} // namespace suri
