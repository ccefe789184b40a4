#pragma once

#include <suri/io/state.hpp>

namespace suri {
namespace detail {

struct SnapshotState;

struct CopiedField {
    std::byte const* data;
    Box<3> box;
};

/// Both throw if the snapshot lacks the field or scalar.
CopiedField copied_field(SnapshotState const& snapshot, FieldState const& field);
double copied_scalar(SnapshotState const& snapshot, ScalarState const& scalar);

} // namespace detail

namespace io {

/// Holds a copy of a state in host memory, whose values may still be on their way. It never changes, and any thread may
/// read it.
class Snapshot : public detail::Opaque<detail::Shared<detail::SnapshotState>> {
public:
    using Opaque::Opaque;

    /// Returns whether the values have arrived. Reading them waits until they have.
    bool is_ready() const;

    double time() const;

    /// Returns the steps that run loops had made on the grid, plus the steps since the last loop. If there has been no
    /// loop, it returns the grid's step number.
    Index step() const;

    /// Returns the box of the field's points that the snapshot holds, in the indices of the whole grid.
    template <stencil::FieldElement T, int N, Backend Acc, stencil::Location L>
    Box<N> box(stencil::Field<T, N, Acc, L> const& field) const {
        auto const [lo, hi] = detail::copied_field(*detail::state_of(*this), *detail::state_of(field)).box;
        return {detail::with_rank<N>(lo), detail::with_rank<N>(hi)};
    }

    /// Returns a dense view of the field's values, which is valid as long as any copy of the snapshot exists.
    template <stencil::FieldElement T, int N, Backend Acc, stencil::Location L>
    View<T const, N> view(stencil::Field<T, N, Acc, L> const& field) const& {
        auto const copied = detail::copied_field(*detail::state_of(*this), *detail::state_of(field));
        return {reinterpret_cast<T const*>(copied.data), detail::with_rank<N>(copied.box.extents())};
    }
    void view(auto const& field) const&& = delete; // The view would outlive the snapshot.

    template <Backend Acc>
    double value(stencil::Scalar<Acc> const& scalar) const {
        return detail::copied_scalar(*detail::state_of(*this), *detail::state_of(scalar));
    }
};

/// Copies this rank's part of the state as it is now. On a GPU it returns at once, and the values travel while later
/// steps run. All ranks call it.
Snapshot snapshot(State const& state);

/// Takes a snapshot in which the root gets all points and the other ranks none. With several ranks, it returns when the
/// points have arrived.
Snapshot snapshot_on_root(State const& state);

} // namespace io
} // namespace suri
