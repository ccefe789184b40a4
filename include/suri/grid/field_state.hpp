#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/layout.hpp>
#include <suri/grid/provenance.hpp>
#include <suri/grid/walls.hpp>
#include <suri/memory/allocation.hpp>

#include <string>
#include <vector>

namespace suri::detail {

/// A field as plain data. Between steps, only its owned points in the first buffer hold state: all else can be made
/// again from them.
struct FieldState {
    Shared<GridState> grid;
    std::string name;
    stencil::Location location;
    ElementType type;
    Index element_bytes;
    Condition walls[3][2]{}; ///< by axis, low then high; none on a periodic axis

    Layout layout{};
    Shared<Allocation> buffers[3]{};        ///< the later ones exist once a stage has needed them
    Shared<Allocation> wall_values[3][2]{}; ///< of conditions with a formula: doubles, laid out by `wall_layout`

    bool filled = false; ///< whether wall faces, and ghosts to `filled_depth`, agree with the owned points
    Vec<3> filled_depth{};
    std::vector<std::uint64_t> fresh_halos{}; ///< the keys of the reaches that other ranks' points have come for
    int open_views = 0;                       ///< while there are any, its first buffer must stay where it is
    int open_writers = 0;                     ///< those of them through which it may change at any time
    Index open_halo = 0;                      ///< the layers that the last of those has
    bool open_halo_is_read = false;
    bool may_hold_nan = false; ///< with no harm, so that no check looks at it
    Shared<Wrapped> wrapped{}; ///< if its values are a caller's array
    Provenance provenance{};
    Attachments attachments{};

    /// Whether the first and last points along `axis` lie on its walls.
    bool has_wall_faces(int axis) const { return staggered(location, axis) && !grid->axes[axis].periodic; }

    bool has_formulas() const;

    void mark_changed() {
        filled = false;
        fresh_halos.clear();
    }

    /// Makes `buffer`, which a stage has written, the first buffer.
    void commit(int buffer) {
        mark_changed();
        std::swap(buffers[0], buffers[buffer]);
    }

    /// Does what `mark_changed` does, and records who has given the field its new values.
    void mark_written_by(Writer writer) {
        mark_changed();
        provenance.note(*grid, writer);
    }

    /// This rank's cells, its points, and those that it has room for. Every rank holds the whole of a profile.
    Box<3> held_cells() const { return spans_all(location) ? grid->own_cells : Box<3>{{}, grid->cells()}; }
    Box<3> held() const;
    Box<3> stored() const;

    /// The points that `gather` returns.
    Vec<3> points() const { return points_at(*grid, location); }

    Box<3> all_points() const { return {{}, points()}; }

    /// Cuts the box off at each wall that has no boundary condition, since nothing defines the ghosts there.
    Box<3> defined_part(Box<3> box) const;

    /// The points that stages compute: all but the wall faces that a condition sets.
    Box<3> owned() const;

    /// Point (0, 0, 0) of a buffer.
    std::byte* data(int buffer = 0) const {
        return static_cast<std::byte*>(buffers[buffer]->data()) + layout.origin * element_bytes;
    }

    template <class T>
    View<T, 3> view() const {
        return {reinterpret_cast<T*>(data()), points(), layout.pitches};
    }

    /// For copies. It only carries an address: its extents and pitches count the field's elements.
    View<std::byte, 3> bytes(Box<3> const& box, int buffer = 0) const {
        return {data(buffer) + dot(box.lo, layout.pitches) * element_bytes, box.extents(), layout.pitches};
    }

    /// The layout of the values on a wall across `axis`.
    Layout wall_layout(int axis) const;
};

/// What a field's handle holds.
struct FieldPart : Shared<FieldState> {
    Box<3> region;
};

Shared<FieldState> field_without_storage(Shared<GridState> const& grid, std::string_view name,
                                         stencil::Location location, ElementType type, stencil::Walls const& walls);

FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Walls const& walls);

/// With one condition for all walls.
FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Boundary const& boundary);

/// All that ranks must agree on about it.
std::string describe_field(FieldState const& field);

/// Describes a collective call on a box of a field, for `agree`.
std::string call_on(char const* name, FieldState const& field, Box<3> const& box);

/// Throws if the field holds integers, and the value is beyond their range.
void check_fits(FieldState const& field, double value);

/// Throws unless the box lies within the field's points.
FieldPart part_of(FieldPart const& field, Box<3> const& box);

/// Throws if fewer than no points would be left.
FieldPart inner_part(FieldPart const& field, Vec<3> const& layers);

} // namespace suri::detail
